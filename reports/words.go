package reports

import (
	"math"
	"strings"
	"unicode"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/digits"
	"github.com/quorumlab/quorumlab/internal/trial"
	"github.com/quorumlab/quorumlab/reports/figure"
)

func column(name string) trial.Column {
	c, _ := trial.FindColumn(name)
	return c
}

// heading is a column's title with its unit.
func heading(name string) string {
	c := column(name)
	if c.Unit == "" {
		return c.Title
	}
	return c.Title + " (" + c.Unit + ")"
}

// amount is a figure with its unit.
func amount(v float64, name string) string {
	if column(name).Unit == "ms" && v >= 1e4 {
		return figure.Short(v/1000) + " s"
	}
	return strings.TrimSpace(figure.Short(v) + " " + column(name).Unit)
}

// withMargin is a mean with half the width of its interval.
func withMargin(e results.Estimate) string {
	if !e.HasInterval() || e.High == e.Value || math.IsNaN(e.Value) {
		return figure.Short(e.Value)
	}
	margin := digits.Round(e.High-e.Value, 2)
	if margin < e.Value/2000 {
		return figure.Short(e.Value) // below the digits shown
	}
	return figure.Short(e.Value) + " ±" + figure.Short(margin)
}

func capitalize(text string) string {
	if text == "" || text[0] > unicode.MaxASCII || strings.HasPrefix(text, "p5") || strings.HasPrefix(text, "p9") {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

package figure

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/quorumlab/quorumlab/internal/digits"
)

// Short writes a figure with three significant digits, and large ones with k, M or G.
func Short(v float64) string {
	switch {
	case math.IsNaN(v):
		return "-"
	case math.IsInf(v, 0):
		return "∞"
	}
	return scaled(v, 3)
}

func scaled(v float64, significant int) string {
	v = digits.Round(v, significant)
	suffix := ""
	if math.Abs(v) >= 1e4 {
		for _, next := range []string{"k", "M", "G"} {
			if math.Abs(v) >= 1000 {
				v, suffix = v/1000, next
			}
		}
		v = digits.Round(v, significant)
	}
	return strconv.FormatFloat(v, 'f', -1, 64) + suffix
}

// clean keeps a label on one line and out of the way, and control characters out of the SVG.
func clean(text string, most int) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}

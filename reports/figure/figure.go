// Package figure draws charts from plain data, and writes that data as CSV. It knows nothing of
// scenarios. Empty, constant and missing values all draw.
package figure

import (
	"encoding/csv"
	"io"
	"math"

	"github.com/quorumlab/quorumlab/bench/results"
)

// Figure is a grid of panels under one title and one legend.
type Figure struct {
	// Name is the file's, without an extension.
	Name, Title string
	// Source says in a few words where the data is from. It is drawn into the figure.
	Source string
	// Caption says how to read the figure. It stands beside it.
	Caption string
	// Columns is how many panels a row has at full width.
	Columns int
	Panels  []Panel
}

// Panel is one pair of axes.
type Panel struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Shades are stretches of X.
	Shades []Shade
	// Limit, if not nil, is a bound on X.
	Limit *float64
	// Heat, if not nil, fills the panel. Both axes then have Names.
	Heat *Heat
}

// Axis is a scale with its label.
type Axis struct {
	Label string
	// Log is for positive values; others are left out.
	Log bool
	// Zero makes a linear axis start at zero.
	Zero bool
	// Spans are further values to make room for, so that panels can share a range.
	Spans []float64
	// Marks, if any, replace the usual ticks.
	Marks []Mark
	// Names, if any, make the axis a row of categories at 0, 1, 2 and so on.
	Names []string
}

// Mark is a labelled place on an axis.
type Mark struct {
	At    float64
	Label string
}

// Shade is a fault's stretch of time, or an instant.
type Shade struct{ From, To float64 }

// Form is how a series is drawn.
type Form uint8

// The forms.
const (
	Line     Form = iota // markers, joined
	Curve                // a line alone
	Dots                 // markers alone
	Crosses              // for runs that never recovered
	Ring                 // picks a point out
	Segments             // a horizontal bar from Low to High at each Y
)

// Series is points with one style.
type Series struct {
	// Name is for the legend. Series with the same name share an entry.
	Name   string
	Style  Style
	Form   Form
	Points []Point
}

// Point is a value with its interval. A Y of NaN is a gap; a Low of NaN is no interval.
type Point struct{ X, Y, Low, High float64 }

// At returns a point without an interval.
func At(x, y float64) Point { return Point{x, y, math.NaN(), math.NaN()} }

// Heat is a value for each cell, by row and then column. NaN leaves a cell blank.
type Heat struct {
	Cells [][]float64
	// Low and High are the ends of the colour scale.
	Low, High float64
}

// WriteCSV writes every value that the figure shows.
func (f *Figure) WriteCSV(w io.Writer) error {
	rows := [][]string{{"panel", "series", "x_axis", "x", "y_axis", "y", "low", "high", "value"}}
	number := func(v float64) string {
		if !finite(v) {
			return ""
		}
		return results.Number(v)
	}
	place := func(a Axis, v float64) string {
		if at := int(math.Round(v)); a.Names != nil && at >= 0 && at < len(a.Names) {
			return a.Names[at]
		}
		return number(v)
	}
	for _, p := range f.Panels {
		add := func(series string, point Point, value float64) {
			row := []string{p.Title, series, p.X.Label, place(p.X, point.X), p.Y.Label, place(p.Y, point.Y), number(point.Low), number(point.High), number(value)}
			for i := range row {
				row[i] = results.Cell(row[i])
			}
			rows = append(rows, row)
		}
		for _, s := range p.Series {
			for _, point := range s.Points {
				add(s.Name, point, math.NaN())
			}
		}
		for y := 0; p.Heat != nil && y < len(p.Heat.Cells); y++ {
			for x, value := range p.Heat.Cells[y] {
				add("", At(float64(x), float64(y)), value)
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

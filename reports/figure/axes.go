package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
)

// shows reports whether the axis has a place for v.
func (a Axis) shows(v float64) bool { return finite(v) && (!a.Log || v > 0) }

// place returns where v lies on the library's axis, which is always linear: with its own log scale
// it misjudges where the label goes, and shrinks the panel.
func (a Axis) place(v float64) float64 {
	if a.Log {
		return math.Log10(v)
	}
	return v
}

// extent is the range of the values seen so far.
type extent struct {
	low, high float64
	any       bool
}

func (e *extent) include(a Axis, values ...float64) {
	for _, v := range values {
		if !a.shows(v) {
			continue
		}
		if !e.any {
			*e = extent{v, v, true}
		}
		e.low, e.high = min(e.low, v), max(e.high, v)
	}
}

// fit sets an axis's range and ticks.
func (a Axis) fit(to *plot.Axis, e extent, room int) {
	e.include(a, a.Spans...)
	if !e.any {
		e = extent{1, 1, true}
	}
	var ticks []plot.Tick
	switch {
	case a.Names != nil:
		to.Min, to.Max = -0.5, float64(len(a.Names))-0.5
		a.Marks = nil
		for i, name := range a.Names {
			a.Marks = append(a.Marks, Mark{float64(i), name})
		}
	case a.Log:
		margin := max(1.1, math.Pow(e.high/e.low, 0.04))
		to.Min, to.Max, ticks = a.place(e.low/margin), a.place(e.high*margin), logTicks(e.low/margin, e.high*margin)
	default:
		if a.Zero {
			e.low = min(0, e.low)
		}
		margin := 0.04 * (e.high - e.low)
		if margin <= 1e-9*math.Abs(e.high) {
			margin = cmp.Or(0.1*math.Abs(e.high), 1)
		}
		to.Min, to.Max = e.low-margin, e.high+margin
		if e.low >= 0 {
			to.Min = max(0, to.Min)
		}
		ticks = linearTicks(to.Min, to.Max)
	}
	if a.Marks != nil {
		ticks = thin(a.Marks, room)
	}
	for i := range ticks {
		ticks[i].Value = a.place(ticks[i].Value)
	}
	to.Tick.Marker = plot.ConstantTicks(slices.DeleteFunc(ticks, func(t plot.Tick) bool { return !(t.Value >= to.Min && t.Value <= to.Max) }))
}

// thin labels at most room of the marks, evenly.
func thin(marks []Mark, room int) (ticks []plot.Tick) {
	for i := 0; i < len(marks); i += (len(marks) + room - 1) / room {
		ticks = append(ticks, plot.Tick{Value: marks[i].At, Label: cmp.Or(clean(marks[i].Label, 60), " ")})
	}
	return ticks
}

// linearTicks gives five or six round ones. The library's are three, and need not be round.
func linearTicks(low, high float64) (ticks []plot.Tick) {
	step := math.Pow(10, math.Floor(math.Log10((high-low)/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 6 {
			step *= factor
		}
	}
	for n := math.Ceil(low / step); n*step <= high; n++ {
		ticks = append(ticks, plot.Tick{Value: n * step, Label: scaled(n*step, 7)})
	}
	return ticks
}

// logTicks labels more than the powers of ten, so that a short range has any labels.
func logTicks(low, high float64) (ticks []plot.Tick) {
	decades := math.Log10(high / low)
	if decades < 0.8 {
		return linearTicks(low, high)
	}
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
		for _, digit := range []float64{1, 2, 5} {
			tick := plot.Tick{Value: digit * math.Pow(10, power)}
			if decades < 2.5 || digit == 1 {
				tick.Label = Short(tick.Value)
			}
			if tick.Value >= low && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

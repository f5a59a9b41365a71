package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// build turns a panel into a plot of the given width.
func (p Panel) build(t typeface, width vg.Length) *plot.Plot {
	chart := plot.New()
	chart.Title.Text, chart.Title.TextStyle = t.wrap(clean(p.Title, 120), 0, width), t.style(0, draw.XCenter, draw.YTop)
	chart.X.Label.Text, chart.Y.Label.Text = clean(p.X.Label, 60), clean(p.Y.Label, 44)
	for _, axis := range []*plot.Axis{&chart.X, &chart.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = t.font(0), t.font(-1)
		axis.Padding, axis.Tick.Length, axis.Label.Padding = 0, 4, 3
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = gridGrey, gridGrey
	chart.Add(shades(p.Shades), grid, marks{p, t})
	var xs, ys extent
	for _, s := range p.Series {
		for _, point := range s.Points {
			xs.include(p.X, point.X)
			if ys.include(p.Y, point.Y); s.Form == Segments {
				xs.include(p.X, point.Low, point.High)
			} else {
				ys.include(p.Y, point.Low, point.High)
			}
		}
	}
	p.X.fit(&chart.X, xs, 12)
	p.Y.fit(&chart.Y, ys, maxRows)
	if crowded(chart, width) {
		chart.X.Tick.Label.Rotation, chart.X.Tick.Label.XAlign, chart.X.Tick.Label.YAlign = math.Pi/5, draw.XRight, draw.YCenter
	}
	return chart
}

// maxRows is the most categories that a vertical axis labels.
const maxRows = 24

func crowded(chart *plot.Plot, width vg.Length) bool {
	var widest vg.Length
	labels := 0
	for _, tick := range chart.X.Tick.Marker.Ticks(chart.X.Min, chart.X.Max) {
		if tick.Label != "" {
			widest, labels = max(widest, chart.X.Tick.Label.Width(tick.Label)), labels+1
		}
	}
	const forYAxis = 45
	return vg.Length(labels)*(widest+3) > width-forYAxis
}

type shades []Shade

func (s shades) Plot(c draw.Canvas, chart *plot.Plot) {
	x, _ := chart.Transforms(&c)
	for _, shade := range s {
		fill(c, faultColour, x(shade.From), max(x(shade.To), x(shade.From)+2), c.Min.Y, c.Max.Y)
	}
}

func fill(c draw.Canvas, colour color.Color, left, right, bottom, top vg.Length) {
	c.FillPolygon(colour, c.ClipPolygonXY([]vg.Point{{X: left, Y: bottom}, {X: right, Y: bottom}, {X: right, Y: top}, {X: left, Y: top}}))
}

// marks draws a panel's data. The library's own plotters refuse gaps.
type marks struct {
	Panel
	typeface
}

func (m marks) Plot(c draw.Canvas, chart *plot.Plot) {
	x, y := chart.Transforms(&c)
	drawn := m.Heat != nil
	if drawn {
		m.drawHeat(c, x, y)
	}
	for _, s := range m.Series {
		var run []vg.Point
		endRun := func() {
			if s.Form <= Curve && len(run) > 1 {
				c.StrokeLines(s.Style.line(), c.ClipLinesXY(run)...)
			} else if s.Form == Curve && len(run) == 1 {
				c.DrawGlyphNoClip(s.marker(), run[0])
			}
			run = nil
		}
		for _, p := range s.Points {
			if !m.X.shows(p.X) || !m.Y.shows(p.Y) {
				endRun()
				continue
			}
			at := vg.Point{X: x(p.X), Y: y(p.Y)}
			run, drawn = append(run, at), true
			if s.Form == Segments {
				fill(c, s.Style.colour(), x(p.Low), x(p.High), y(p.Y-0.35), y(p.Y+0.35))
				continue
			}
			if finite(p.Low) {
				drawInterval(c, s.Style, at.X, y(max(p.Low, chart.Y.Min)), y(p.High))
			}
			if s.Form != Curve {
				c.DrawGlyphNoClip(s.marker(), at)
			}
		}
		endRun()
	}
	if !drawn {
		c.FillText(m.style(0, draw.XCenter, draw.YCenter), c.Center(), "no data")
	}
}

func drawInterval(c draw.Canvas, style Style, x, low, high vg.Length) {
	const halfCap = 2.5
	line := draw.LineStyle{Color: style.colour(), Width: 0.7}
	c.StrokeLine2(line, x, low, x, high)
	c.StrokeLine2(line, x-halfCap, low, x+halfCap, low)
	c.StrokeLine2(line, x-halfCap, high, x+halfCap, high)
}

// shade returns how far v is along the colour scale, which is logarithmic if it is wide.
func (h *Heat) shade(v float64) float64 {
	low, high := h.Low, h.High
	if low > 0 && high > 20*low {
		low, high, v = math.Log(low), math.Log(high), math.Log(v)
	}
	if high <= low {
		return 0.5
	}
	return min(1, max(0, (v-low)/(high-low)))
}

// heatColour runs from light to dark, evenly in brightness.
func heatColour(shade float64) color.Color {
	colours := moreland.Kindlmann()
	colours.SetMax(1)
	colour, _ := colours.At(0.95 - 0.75*shade) // it is in range
	return colour
}

func (m marks) drawHeat(c draw.Canvas, x, y func(float64) vg.Length) {
	for row, cells := range m.Heat.Cells {
		for column, v := range cells {
			if !finite(v) {
				continue
			}
			left, right := x(float64(column)-0.5), x(float64(column)+0.5)
			bottom, top := y(float64(row)-0.5), y(float64(row)+0.5)
			fill(c, heatColour(m.Heat.shade(v)), left, right, bottom, top)
			style := m.style(-2, draw.XCenter, draw.YCenter)
			if m.Heat.shade(v) > 0.5 {
				style.Color = color.White
			}
			if style.Width("0.000") < right-left && style.Height("0") < top-bottom {
				c.FillText(style, vg.Point{X: (left + right) / 2, Y: (bottom + top) / 2}, Short(v))
			}
		}
	}
}

package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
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
	if p.Limit != nil {
		xs.include(p.X, *p.Limit)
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
	// A short fault must show, but many must not look like one long one.
	least := min(2, c.Size().X/vg.Length(10*len(s)+1))
	for _, shade := range s {
		fill(c, faultColour, x(shade.From), max(x(shade.To), x(shade.From)+least), c.Min.Y, c.Max.Y)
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
	linearX, linearY := chart.Transforms(&c)
	x := func(v float64) vg.Length { return linearX(m.X.place(v)) }
	y := func(v float64) vg.Length { return linearY(max(m.Y.place(v), chart.Y.Min)) }
	if m.Limit != nil && m.X.shows(*m.Limit) {
		c.StrokeLine2(limitStyle.line(), x(*m.Limit), c.Min.Y, x(*m.Limit), c.Max.Y)
	}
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
				drawInterval(c, s.Style, at.X, y(p.Low), y(p.High))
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

package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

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

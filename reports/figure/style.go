package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is a colour with its marker.
type Style struct {
	// Index counts from 0 up to Styles, and then repeats. Neutral is grey.
	Index int
	// Hollow draws dashes and open markers, for the second of two runs of one protocol.
	Hollow bool
}

const (
	// Styles is the number of colours.
	Styles = 7
	// Neutral is the index of grey.
	Neutral = -1
)

// palette is Okabe and Ito's, which readers with any colour blindness can tell apart.
var palette = [Styles]color.RGBA{
	{0x00, 0x72, 0xB2, 0xFF}, {0xD5, 0x5E, 0x00, 0xFF}, {0x00, 0x9E, 0x73, 0xFF}, {0xCC, 0x79, 0xA7, 0xFF},
	{0xE6, 0x9F, 0x00, 0xFF}, {0x56, 0xB4, 0xE9, 0xFF}, {0x00, 0x00, 0x00, 0xFF},
}

var (
	solidMarkers  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}}
	hollowMarkers = []draw.GlyphDrawer{draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}}
	grey          = color.Gray{Y: 0x70}
	limitStyle    = Style{Index: Neutral, Hollow: true}
	gridGrey      = color.Gray{Y: 0xE6}
	faultColour   = color.RGBA{0xFB, 0xEB, 0xC8, 0xFF}
)

func (s Style) colour() color.Color {
	if s.Index == Neutral {
		return grey
	}
	return palette[s.Index%Styles]
}

func (s Style) line() draw.LineStyle {
	style := draw.LineStyle{Color: s.colour(), Width: 1.2}
	if s.Index == 0 {
		style.Width = 1.8 // it is drawn first, and must show from under a tie
	}
	if s.Hollow {
		style.Dashes = []vg.Length{4, 2.5}
	}
	return style
}

func (s Series) marker() draw.GlyphStyle {
	markers := solidMarkers
	if s.Style.Hollow {
		markers = hollowMarkers
	}
	style := draw.GlyphStyle{Color: s.Style.colour(), Radius: 2.4, Shape: markers[max(0, s.Style.Index)%len(markers)]}
	if s.Style.Index == 0 {
		style.Radius = 3.1
	}
	if s.Form == Crosses {
		style.Shape, style.Radius = draw.CrossGlyph{}, 5.5
	}
	if s.Form == Ring {
		style.Shape, style.Radius, style.Color = draw.RingGlyph{}, 6, color.Black
	}
	return style
}

package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Size is the width that a figure is drawn for.
type Size string

const (
	// Page suits a screen, or both columns of a paper.
	Page Size = "page"
	// Column suits one column of a paper.
	Column Size = "column"
)

// typeface is the base size of a figure's text.
type typeface vg.Length

func (t typeface) font(larger vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: vg.Length(t) + larger}
}

func (t typeface) style(larger vg.Length, x draw.XAlignment, y draw.YAlignment) text.Style {
	return text.Style{Color: color.Black, Font: t.font(larger), XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler}
}

// wrap breaks text into lines that fit.
func (t typeface) wrap(words string, larger, width vg.Length) string {
	style, lines := t.style(larger, 0, 0), []string{""}
	for _, word := range strings.Fields(words) {
		last := &lines[len(lines)-1]
		if longer := strings.TrimSpace(*last + " " + word); *last == "" || style.Width(longer) <= width {
			*last = longer
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}

// layout is where the parts of a figure go. The legend has rows of its own, so it covers no data.
type layout struct {
	typeface
	width, height, panelHeight vg.Length
	columns, rows              int
	title, source              string
	legend                     []legendEntry
	// header is the height of title and legend, footer that of the source.
	header, footer vg.Length
}

type legendEntry struct {
	Series
	colour color.Color
	at     vg.Point
}

const margin, swatch = 6, 18

func (f *Figure) layOut(size Size) layout {
	l := layout{typeface: 9, width: 7 * vg.Inch, columns: max(1, min(f.Columns, len(f.Panels))), panelHeight: 2.5 * vg.Inch}
	if size == Column {
		l.typeface, l.width, l.panelHeight = 7.5, 3.33*vg.Inch, 1.7*vg.Inch
		if l.columns = 1; len(f.Panels) > 4 {
			l.columns = 2
		}
	}
	if l.rows = (len(f.Panels) + l.columns - 1) / l.columns; l.rows > 1 && size != Column {
		l.panelHeight = 1.95 * vg.Inch
	}
	for _, p := range f.Panels {
		l.panelHeight = max(l.panelHeight, 50+vg.Length(l.typeface+3)*vg.Length(min(len(p.Y.Names), maxRows)))
	}
	inner, line := l.width-2*margin, vg.Length(l.typeface)+4
	l.title, l.source = l.wrap(clean(f.Title, 200), 2, inner), l.wrap(clean(f.Source, 300), -2, inner)
	at := vg.Point{X: margin, Y: margin + l.style(2, 0, 0).Height(l.title) + line*0.8}
	for _, entry := range f.legend() {
		width := swatch + l.style(0, 0, 0).Width(entry.Name) + 14
		if at.X > margin && at.X+width > l.width {
			at = vg.Point{X: margin, Y: at.Y + line}
		}
		entry.at = at
		l.legend, at.X = append(l.legend, entry), at.X+width
	}
	l.header, l.footer = at.Y+line, l.style(-2, 0, 0).Height(l.source)+margin
	l.height = l.header + vg.Length(l.rows)*l.panelHeight + l.footer
	return l
}

func (f *Figure) legend() (entries []legendEntry) {
	add := func(s Series, colour color.Color) {
		if s.Name = clean(s.Name, 48); s.Name != "" && !slices.ContainsFunc(entries, func(e legendEntry) bool { return e.Name == s.Name }) {
			entries = append(entries, legendEntry{Series: s, colour: colour})
		}
	}
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if len(s.Points) > 0 {
				add(s, s.Style.colour())
			}
		}
	}
	for _, p := range f.Panels {
		if len(p.Shades) > 0 {
			add(Series{Name: "fault in force", Form: Segments}, faultColour)
		}
		if p.Limit != nil {
			add(Series{Name: "limit", Form: Curve, Style: limitStyle}, grey)
		}
		if p.Heat != nil {
			add(Series{Name: "lowest in a row of panels", Form: Segments}, heatColour(0))
			add(Series{Name: "midway", Form: Segments}, heatColour(0.5))
			add(Series{Name: "highest", Form: Segments}, heatColour(1))
		}
	}
	return entries
}

func (f *Figure) draw(c draw.Canvas, l layout) {
	fill(c, color.White, 0, l.width, 0, l.height)
	c.FillText(l.style(2, draw.XLeft, draw.YTop), vg.Point{X: margin, Y: l.height - margin}, l.title)
	source := l.style(-2, draw.XLeft, draw.YBottom)
	source.Color = grey
	c.FillText(source, vg.Point{X: margin, Y: margin / 2}, l.source)
	for _, e := range l.legend {
		x, y := e.at.X, l.height-e.at.Y
		if e.Form == Segments {
			fill(c, e.colour, x, x+swatch, y-4, y+4)
		}
		if e.Form <= Curve {
			c.StrokeLine2(e.Style.line(), x, y, x+swatch, y)
		}
		if e.Form != Curve && e.Form != Segments {
			c.DrawGlyphNoClip(e.marker(), vg.Point{X: x + swatch/2, Y: y})
		}
		c.FillText(l.style(0, draw.XLeft, draw.YCenter), vg.Point{X: x + swatch + 4, Y: y}, e.Name)
	}
	tiles := draw.Tiles{Rows: l.rows, Cols: l.columns, PadX: 2 * margin, PadY: margin, PadLeft: margin, PadRight: 2 * margin, PadBottom: margin / 2}
	body := draw.Crop(c, 0, 0, l.footer, -l.header)
	var stack [][]*plot.Plot
	for i, p := range f.Panels {
		chart := p.build(l.typeface, l.width/vg.Length(l.columns)-2*margin)
		if l.columns == 1 {
			stack = append(stack, []*plot.Plot{chart})
		} else {
			chart.Draw(tiles.At(body, i%l.columns, i/l.columns))
		}
	}
	// Aligning costs room, so it is kept for a single column, whose panels share their X axis.
	if stack != nil {
		for row, canvases := range plot.Align(stack, tiles, body) {
			stack[row][0].Draw(canvases[0])
		}
	}
}

// Render draws the figure as "svg", "png" or "pdf".
func (f *Figure) Render(format string, size Size) ([]byte, error) {
	l := f.layOut(size)
	var canvas interface {
		vg.CanvasSizer
		io.WriterTo
	}
	switch format {
	case "svg":
		canvas = vgsvg.New(l.width, l.height)
	case "pdf":
		canvas = vgpdf.New(l.width, l.height)
	case "png":
		const pixels = 1120
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(l.width, l.height), vgimg.UseDPI(int(pixels/(l.width/vg.Inch))))}
	default:
		return nil, fmt.Errorf("no format %q", format)
	}
	f.draw(draw.New(canvas), l)
	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil || format != "svg" {
		return out.Bytes(), err
	}
	// Few viewers have the library's font. These have the same widths.
	return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Sans;"), []byte("font-family:Liberation Sans,Arial,Helvetica,sans-serif;")), nil
}

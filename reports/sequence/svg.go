package sequence

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	svg "github.com/ajstarks/svgo"

	"github.com/quorumlab/quorumlab/replog"
	"github.com/quorumlab/quorumlab/replog/trace"
)

const (
	rowHeight, laneGap      = 17, 56
	top, timeWidth, textGap = 62, 96, 18
	// charWidth is generous for the font, so that text never runs into the next diagram.
	charWidth = 7

	ink, faint, red, green = "#222222", "#777777", "#D55E00", "#00785A"
)

// WriteSVG draws the traces next to each other.
func WriteSVG(w io.Writer, traces []trace.Trace) error {
	width, rows := 0, 0
	for _, t := range traces {
		width, rows = width+diagramWidth(t), max(rows, len(t.Events))
	}
	height := top + rowHeight*(rows+1)
	out := bufio.NewWriter(w) // it keeps the first error, which svgo would drop
	canvas := svg.New(out)
	canvas.Startview(width, height, 0, 0, width, height)
	canvas.Rect(0, 0, width, height, "fill:white")
	left := 0
	for _, t := range traces {
		canvas.Group(fmt.Sprintf(`transform="translate(%d,0)"`, left), "font-family:Helvetica,Arial,sans-serif;font-size:12px;fill:"+ink)
		drawDiagram(canvas, t, height)
		canvas.Gend()
		left += diagramWidth(t)
	}
	canvas.End()
	return out.Flush()
}

func leftMargin(t trace.Trace) int {
	if t.Timed {
		return timeWidth + textGap
	}
	return 2 * textGap
}

func diagramWidth(t trace.Trace) int {
	width, lanes := (charWidth+2)*len(t.Title), laneGap*len(lanes(t))
	for _, e := range t.Events {
		if e.Sort == trace.Note {
			width = max(width, charWidth*len(e.Text))
		} else {
			width = max(width, lanes+charWidth*len(caption(e)))
		}
	}
	return leftMargin(t) + width
}

func drawDiagram(canvas *svg.SVG, t trace.Trace, height int) {
	nodes, left := lanes(t), leftMargin(t)
	x := func(id replog.ID) int { return left + laneGap*slices.Index(nodes, id) }
	canvas.Text(textGap, 22, t.Title, "font-size:15px;font-weight:bold")
	for _, id := range nodes {
		canvas.Text(x(id), top-18, fmt.Sprint("node ", id), "text-anchor:middle")
		canvas.Line(x(id), top-12, x(id), height-rowHeight, "stroke:#cccccc")
	}
	for i, e := range t.Events {
		y, style := top+rowHeight*i, "fill:"+ink
		textAt := left + laneGap*(len(nodes)-1) + textGap
		switch e.Sort {
		case trace.Note:
			canvas.Rect(left-textGap, y-rowHeight/2, diagramWidth(t)-left, rowHeight, "fill:#FFF0C8")
			textAt, style = left-textGap/2, "font-weight:bold"
		case trace.Local:
			style = "fill:" + faint
			canvas.Circle(x(e.Node), y, 3, style)
		case trace.Role:
			style = "font-weight:bold;fill:" + green
			canvas.CenterRect(x(e.Node), y, 10, 10, style)
		case trace.Lost:
			style = "fill:" + red
			canvas.Line(x(e.Node), y, x(e.To), y, "stroke-dasharray:4,3;stroke:"+red)
			canvas.Path(fmt.Sprintf("M%d,%d l8,8 m0,-8 l-8,8", x(e.To)-4, y-4), "stroke-width:2;stroke:"+red)
		case trace.Delivered:
			back := x(e.To) - 8*cmp.Compare(e.To, e.Node)
			canvas.Line(x(e.Node), y, x(e.To), y, "stroke:"+ink)
			canvas.Polygon([]int{x(e.To), back, back}, []int{y, y - 4, y + 4})
		}
		canvas.Text(textAt, y+4, caption(e), style)
		if t.Timed {
			canvas.Text(timeWidth-4, y+4, timestamp(t, e), "text-anchor:end;fill:"+faint)
		}
	}
}

package reports

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/internal/trial"
)

//go:embed page.html
var pageTemplate string

// Write fills a folder with report.html, plots/ and latency/. Folder.Save adds the data.
func (r *Report) Write(folder *results.Folder) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	formats := []string{"png", "svg"}
	if r.options.PDF {
		formats = append(formats, "pdf")
	}
	for _, s := range r.sections {
		for _, d := range s.Figures {
			for _, format := range formats {
				group.Go(func() error {
					data, err := d.Render(format, r.options.Size)
					if format == "svg" {
						d.svg = data
					}
					return cmp.Or(err, folder.WriteText("plots/"+d.Name+"."+format, string(data)))
				})
			}
			group.Go(func() error { return folder.Write("plots/"+d.Name+".csv", d.WriteCSV) })
		}
	}
	for _, v := range r.views {
		if !v.overlaid {
			group.Go(func() error { return v.writeHistograms(folder) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return folder.Write("report.html", r.writePage)
}

// Image returns the figure as an address, which keeps the page one file and its text inert.
func (d *drawing) Image() template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(d.svg))
}

func (r *Report) writePage(w io.Writer) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var versions []string
	for _, name := range slices.Sorted(maps.Keys(r.set.Versions)) {
		versions = append(versions, name+" "+r.set.Versions[name])
	}
	return page.Execute(w, map[string]any{"Sections": r.sections, "Versions": strings.Join(versions, ", ")})
}

// writeHistograms writes an HdrHistogram log for each protocol at each point. The trials are its
// intervals, end to end, and the parts of the load are its tags.
func (v view) writeHistograms(folder *results.Folder) (err error) {
	v.each(func(point, protocol int, trials []results.Trial) {
		var b strings.Builder
		start := 0.0
		for _, t := range trials {
			for _, part := range slices.Sorted(maps.Keys(t.Latency)) {
				if part != trial.AllRequests {
					fmt.Fprintf(&b, "Tag=%s,", results.FileName(part))
				}
				// The trial's own maximum is an upper bound for a part; readers recompute it.
				fmt.Fprintf(&b, "%.3f,%.3f,%.3f,%s\n", start, t.Window.Seconds(), t.Metrics["max_ms"], t.Latency[part])
			}
			start += t.Window.Seconds()
		}
		if b.Len() > 0 && err == nil {
			name := fmt.Sprintf("latency/%s-%d-%s.hlog", v.file, point*len(v.Protocols)+protocol+1, results.FileName(v.row(point, protocol)))
			err = folder.WriteText(name, fmt.Sprintf("#[Histogram log format version 1.3]\n#[Latency in nanoseconds of %q]\n#[StartTime: 0.000 (seconds since epoch)]\n"+
				`"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"`+"\n%s", v.row(point, protocol), b.String()))
		}
	})
	return err
}

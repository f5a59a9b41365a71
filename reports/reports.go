// Package reports turns results into findings, tables, plots and a web page. It runs nothing.
package reports

import (
	"fmt"
	"slices"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// Options say how to draw.
type Options struct {
	// PDF adds that format to SVG and PNG.
	PDF bool
	// Size defaults to figure.Page.
	Size figure.Size
	// Baseline, if not nil, is an earlier run to compare with.
	Baseline *results.Set
}

// Report is results, ready to present.
type Report struct {
	set      *results.Set
	options  Options
	views    []view
	sections []*section
}

// New prepares a report.
func New(set *results.Set, options Options) (*Report, error) {
	r := &Report{set: set, options: options}
	all := set.Scenarios
	if options.Baseline != nil {
		all = slices.Concat(all, options.Baseline.Scenarios)
	}
	styles := assignStyles(all)
	for _, s := range set.Scenarios {
		r.views = append(r.views, newView(s, styles))
	}
	if err := r.addOverlays(styles); err != nil {
		return nil, err
	}
	if len(set.Searches) > 0 {
		r.sections = append(r.sections, searchSection(set.Searches, styles, r.views[0].origin))
	}
	for i := range r.views {
		v := &r.views[i]
		v.file = results.FileName(v.Name)
		for n := 2; slices.ContainsFunc(r.sections, func(s *section) bool { return s.ID == v.file }); n++ {
			v.file = fmt.Sprint(results.FileName(v.Name), "-", n)
		}
		s, err := v.section()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
		r.sections = append(r.sections, s)
	}
	return r, nil
}

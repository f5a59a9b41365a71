package reports

import (
	"hash/crc32"

	"github.com/quorumlab/quorumlab/bench/results"
	"github.com/quorumlab/quorumlab/reports/figure"
)

// assignStyles gives a label the same style in every report, unless another in this one has it.
func assignStyles(scenarios []*results.Scenario) map[string]figure.Style {
	styles := map[string]figure.Style{}
	var taken [figure.Styles]bool
	// A protocol under its own name chooses first.
	for _, ownName := range []bool{true, false} {
		for _, s := range scenarios {
			for _, p := range s.Protocols {
				if _, has := styles[p.Label]; has || ownName != (p.Label == p.Name) {
					continue
				}
				index := int(crc32.ChecksumIEEE([]byte(p.Label+styleSalt)) % 3)
				for tries := 0; taken[index] && tries < figure.Styles; tries++ {
					index = (index + 1) % figure.Styles
				}
				if len(styles) >= figure.Styles {
					index = len(styles) % figure.Styles
				}
				taken[index], styles[p.Label] = true, figure.Style{Index: index, Hollow: len(styles) >= figure.Styles}
			}
		}
	}
	return styles
}

// styleSalt happens to give the three built-in protocols the first three styles.
const styleSalt = "2"

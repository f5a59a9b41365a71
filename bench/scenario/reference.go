package scenario

import (
	"cmp"
)

// Reference is a published distribution of the first Focus column, for each case.
type Reference struct {
	Label       string               `json:"label"`
	Percentiles []float64            `json:"percentiles"`
	Cases       map[string][]float64 `json:"cases"`
}

func readReference(v value) (*Reference, error) {
	if len(v.asList()) == 0 {
		return nil, nil
	}
	fields, err := v.fields("{label: ..., percentiles: [...], cases: {name: [...]}}", "label", "percentiles", "cases")
	r := &Reference{Label: "reference", Cases: map[string][]float64{}}
	if err = cmp.Or(err, read(fields, "label", label, &r.Label), read(fields, "percentiles", listOf(number), &r.Percentiles)); err != nil {
		return nil, err
	}
	for i, name := range fields["cases"].names {
		item := fields["cases"].items[i]
		if r.Cases[name], err = listOf(number)(item); err != nil {
			return nil, err
		}
		if len(r.Cases[name]) != len(r.Percentiles) {
			return nil, item.errorf("give one value for each of the %d percentiles", len(r.Percentiles))
		}
	}
	return r, nil
}

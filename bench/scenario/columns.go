package scenario

import "github.com/quorumlab/quorumlab/internal/trial"

// column reads the name of a numeric column of the results.
func column(v value) (string, error) {
	if _, ok := trial.FindColumn(v.text); ok {
		return v.text, nil // a region's name keeps its case
	}
	if _, ok := trial.FindColumn(v.word()); !ok {
		return "", v.errorf("there is no numeric column %s; %s", v, suggest(v.word(), trial.ColumnNames()))
	}
	return v.word(), nil
}

package scenario

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// table is a CSV file as spreadsheets save it: with any common separator, perhaps with titles
// above the header, and with blank rows and columns.
type table struct {
	file   string
	reader *csv.Reader
	// header holds the cells of the header row, from the first column that is in use.
	header []string
	line   int
	err    error
}

// headerSearch is how many rows may come before the header.
const headerSearch = 20

// openTable finds the separator and the header. IsHeader sees a row and the one after it.
func openTable(file, text, expected string, isHeader func(row, next []string) bool) (*table, error) {
	open := func(separator rune) *table {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
		return &table{file: file, reader: r}
	}
	var best *table
	for _, separator := range ",;\t|" {
		var top [][]string
		for row := range open(separator).rows() {
			if top = append(top, row); len(top) > headerSearch {
				break
			}
		}
		top = append(top, nil)
		for at := range len(top) - 1 {
			if isHeader(top[at], top[at+1]) && (best == nil || len(top[at]) > len(best.header)) {
				best = open(separator)
				for range at + 1 {
					best.header, _ = best.next()
				}
				break
			}
		}
	}
	if best == nil {
		return nil, &Error{Place: Place{file, 1}, Problem: "no header row found; expected " + expected}
	}
	return best, nil
}

var spreadsheetError = regexp.MustCompile(`^#([A-Z/0]+[!?]|N/A)$`)

// next returns the next row that is neither blank nor a comment, without its empty last cells.
func (t *table) next() ([]string, bool) {
	for {
		row, err := t.reader.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				t.err = t.errorf("", "%v", err)
			}
			return nil, false
		}
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		if len(row) > 0 && (!strings.HasPrefix(row[0], "#") || spreadsheetError.MatchString(row[0])) {
			t.line, _ = t.reader.FieldPos(0)
			return row, true
		}
	}
}

// rows yields the rows after the header, but for repeats of it. Check err afterwards.
func (t *table) rows() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for row, ok := t.next(); ok; row, ok = t.next() {
			if t.header != nil && len(row) > len(t.header) {
				t.err = t.errorf("", "the row has %d cells and the header %d; quote a cell that holds the separator", len(row), len(t.header))
				return
			}
			if !slices.Equal(row, t.header) && !yield(row) {
				return
			}
		}
	}
}

func (t *table) errorf(column, format string, args ...any) error {
	return value{Place: Place{t.file, t.line}, key: column}.errorf(format, args...)
}

var punctuation = regexp.MustCompile(`[^\pL\pN]+`)

// findColumn returns the place in a header of the first of the names that is there, or -1.
func findColumn(header []string, names ...string) int {
	for _, name := range names {
		if at := slices.IndexFunc(header, func(h string) bool { return strings.EqualFold(punctuation.ReplaceAllString(h, ""), name) }); at >= 0 {
			return at
		}
	}
	return -1
}

func cell(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return row[column]
}

// decimal reads a measurement, with or without the given unit. Where commas do not separate the
// cells, a comma is the decimal mark.
func (t *table) decimal(text, column, unit string) (float64, error) {
	digits := strings.TrimSuffix(strings.ToLower(text), unit)
	n, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		if digits = spacing.Replace(digits); t.reader.Comma == ',' && thousands.MatchString(digits) && !strings.Contains(digits, ".") {
			return 0, t.errorf(column, "the comma in %s could mark thousands or decimals; write it with a decimal point only", text)
		} else if strings.Contains(digits, ".") && thousands.MatchString(digits) {
			digits = strings.ReplaceAll(digits, ",", "")
		}
		n, err = strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	}
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, t.errorf(column, "%q is not valid; write a number of %s that is not negative, such as 1.5", text, unit)
	}
	return n, nil
}

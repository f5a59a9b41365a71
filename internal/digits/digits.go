// Package digits rounds figures for people to read.
package digits

import "strconv"

// Round keeps the given number of significant decimal digits.
func Round(v float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64) // it reads its own output
	return rounded
}

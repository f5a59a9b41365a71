package scenario

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/quorumlab/quorumlab/internal/digits"
)

// Dimension is a searched key with the values that it may take.
type Dimension struct {
	Key string
	// Either there are choices, or a range in a unit.
	choices   []string
	low, high float64
	unit      unit
	// ends are as typed.
	ends [2]string
}

// unit is a sort of quantity that can be read as a number and written again.
type unit struct {
	parse  parseFunc[float64]
	format func(float64) string
}

func asFloat[T ~int | ~int64 | ~float64](parse parseFunc[T]) parseFunc[float64] {
	return func(v value) (float64, error) {
		n, err := parse(v)
		return float64(n), err
	}
}

func suffixed(suffix string, factor float64, decimals int) func(float64) string {
	return func(n float64) string { return strconv.FormatFloat(tidy(n*factor), 'f', decimals, 64) + suffix }
}

// tidy keeps three digits, as nobody would configure more.
func tidy(n float64) float64 { return digits.Round(n, 3) }

// units are tried in order.
var units = []unit{
	{asFloat(integer(0, math.MaxInt)), suffixed("", 1, 0)},
	{number, suffixed("", 1, -1)},
	{asFloat(duration), func(n float64) string { return strings.Replace(time.Duration(tidy(n)).String(), "µ", "u", 1) }},
	{share, suffixed("%", 100, -1)},
	{asFloat(bandwidth(true)), suffixed("bit", 8, 0)},
	{asFloat(size(0, math.MaxInt)), suffixed("B", 1, 0)},
}

// Magnitude reads a number, time, share, rate or size as a plain number, to place it on an axis.
func Magnitude(text string) (float64, bool) {
	for _, u := range units {
		if n, err := u.parse(value{text: text}); err == nil {
			return n, true
		}
	}
	return 0, false
}

func (s *Scenario) readDimension(key string, v value) (Dimension, error) {
	d, samples := Dimension{Key: key}, v.asList()
	if low, high, isRange := v.ends(); isRange {
		samples, d.ends = []value{low, high}, [2]string{strings.TrimSpace(low.text), strings.TrimSpace(high.text)}
		for _, u := range units {
			from, lowErr := u.parse(low)
			if to, highErr := u.parse(high); lowErr == nil && highErr == nil && from <= to && d.unit.parse == nil {
				d.low, d.high, d.unit = from, to, u
			}
		}
	} else {
		for _, item := range samples {
			d.choices = append(d.choices, item.typed())
		}
	}
	for _, sample := range samples {
		assignments, err := s.trialKeys(key, sample)
		for _, a := range assignments {
			if err == nil && a.key.compile != nil && a.path == "" {
				_, err = a.key.compile(a.value)
			} else if err == nil {
				_, err = s.document.with([]assignment{a})
			}
		}
		if err != nil {
			return d, err
		}
	}
	if d.choices == nil && d.unit.parse == nil {
		return d, v.wants("a list, or a range from low to high in one sort of unit, such as 1..4096 or 0s..5ms")
	}
	return d, nil
}

// At returns the value at a place from 0 to 1. A range whose end is 20 times its start or more is
// on a log scale. One from zero keeps a tenth of its length for zero, and spans three decades.
func (d Dimension) At(place float64) string {
	const zeroShare, decades = 0.1, 3
	if d.choices != nil {
		return d.choices[min(int(place*float64(len(d.choices))), len(d.choices)-1)]
	}
	n := d.low + place*(d.high-d.low)
	switch {
	case d.low == 0 && place >= zeroShare:
		n = d.high * math.Pow(10, -decades*(1-place)/(1-zeroShare))
	case d.low == 0:
		n = 0
	case d.high >= 20*d.low:
		n = d.low * math.Pow(d.high/d.low, place)
	}
	// Rounding must not step outside the range.
	switch rounded, _ := d.unit.parse(value{text: d.unit.format(n)}); {
	case rounded <= d.low:
		return d.ends[0]
	case rounded >= d.high:
		return d.ends[1]
	}
	return d.unit.format(n)
}

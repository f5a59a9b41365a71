package scenario

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/quorumlab/quorumlab/netem"
)

// A parseFunc reads one sort of value.
type parseFunc[T any] = func(value) (T, error)

const maxTime = 1000 * time.Hour

var (
	spacing = strings.NewReplacer(" ", "", "_", "", "\u00a0", "", "\u202f", "", "\u2009", "")
	// Commas are taken only as separators of thousands: 1,5 could be a list or a decimal.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+($|[^\d,])`)
	quantity  = regexp.MustCompile(`^(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)(\D*)$`)
	timeWords = strings.NewReplacer("seconds", "s", "second", "s", "secs", "s", "sec", "s", "minutes", "m", "minute", "m", "mins", "m", "min", "m",
		"hours", "h", "hour", "h", "milli", "m", "micro", "u", "nano", "n")
)

// compact returns a scalar without the spacing that people put into numbers.
func (v value) compact() string {
	text := spacing.Replace(v.text)
	if thousands.MatchString(text) {
		return strings.ReplaceAll(text, ",", "")
	}
	return text
}

// quantity splits a scalar into a number that is not negative and its unit, as typed.
func (v value) quantity() (number float64, unit string, ok bool) {
	parts := quantity.FindStringSubmatch(v.compact())
	if parts == nil {
		return 0, "", false
	}
	number, err := strconv.ParseFloat(parts[1], 64)
	return number, parts[2], err == nil
}

func number(v value) (float64, error) {
	n, unit, ok := v.quantity()
	scale, known := map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6}[strings.TrimSuffix(unit, "/s")]
	if !ok || !known {
		return 0, v.wants("a number that is not negative, such as 2000 or 2k")
	}
	return n * scale, nil
}

func integer(low, high int) parseFunc[int] {
	return func(v value) (int, error) {
		n, err := number(v)
		if err != nil || n != math.Trunc(n) || n < float64(low) || n > float64(high) {
			return 0, v.wants("a whole number from " + humanize.Comma(int64(low)) + " to " + humanize.Comma(int64(high)))
		}
		return int(n), nil
	}
}

func seed(v value) (uint64, error) {
	n, err := strconv.ParseUint(v.compact(), 10, 64)
	if err != nil {
		return 0, v.wants("a whole number that is not negative")
	}
	return n, nil
}

func requestRate(v value) (float64, error) {
	n, err := number(v)
	if err == nil && n > 1e8 {
		return 0, v.wants("at most 100M requests a second")
	}
	return n, err
}

func boolean(v value) (bool, error) {
	switch v.word() {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, v.wants("true or false")
}

func text(v value) (string, error) {
	if v.form != scalar {
		return "", v.wants("plain text")
	}
	return v.text, nil
}

func listOf[T any](parse parseFunc[T]) parseFunc[[]T] {
	return func(v value) (items []T, err error) {
		for _, item := range v.asList() {
			parsed, err := parse(item)
			if err != nil {
				return nil, err
			}
			items = append(items, parsed)
		}
		return items, nil
	}
}

func oneOf[T ~string](choices ...T) parseFunc[T] {
	return func(v value) (T, error) {
		names := make([]string, len(choices))
		for i, choice := range choices {
			names[i] = string(choice)
		}
		if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, v.text) }); at >= 0 {
			return choices[at], nil
		}
		return "", v.wants("one of " + strings.Join(names, ", "))
	}
}

func duration(v value) (time.Duration, error) {
	text := timeWords.Replace(strings.ToLower(v.compact()))
	if n, unit, ok := v.quantity(); ok && n == 0 && unit == "" {
		return 0, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > maxTime {
		return 0, v.wants("a time with its unit, such as 250us, 1.5ms or 2s, of at most 1000h")
	}
	return d, nil
}

func positiveDuration(v value) (time.Duration, error) {
	d, err := duration(v)
	if err == nil && d < time.Microsecond {
		return 0, v.wants("a time of at least 1us")
	}
	return d, err
}

// share refuses a bare number, as 0.5 could mean half or half a percent.
func share(v value) (float64, error) {
	n, unit, ok := v.quantity()
	if !ok || n > 100 || unit != "%" && (unit != "" || n != 0) {
		return 0, v.wants("a percentage with its sign, from 0% to 100%")
	}
	return n / 100, nil
}

func size(low, high int) parseFunc[int] {
	return func(v value) (int, error) {
		n, unit, ok := v.quantity()
		scale, err := humanize.ParseBytes("1" + strings.TrimSuffix(strings.ToLower(unit), "ytes"))
		if scale == 1 && strings.Contains(v.text, ".") {
			return 0, v.errorf("the point in %s could mark thousands or decimals; write whole bytes without it", v.text)
		}
		if n *= float64(scale); !ok || err != nil || n < float64(low) || n > float64(high) {
			return 0, v.wants("a size such as 128B or 4KiB, from " + humanize.IBytes(uint64(low)) + " to " + humanize.IBytes(uint64(high)))
		}
		return int(math.Round(n)), nil
	}
}

// bandwidth reads bits or bytes a second. Links are quoted in either, so there a small b is refused.
func bandwidth(ofLink bool) parseFunc[netem.Rate] {
	return func(v value) (netem.Rate, error) {
		if v.word() == "unlimited" {
			return 0, nil
		}
		n, typed, ok := v.quantity()
		unit := strings.TrimSuffix(strings.ToLower(typed), "/s")
		if prefix, _, _ := strings.Cut(unit, "b"); strings.HasSuffix(unit, "bps") || ofLink && strings.HasSuffix(typed, "b/s") {
			return 0, v.errorf("%s could mean bits or bytes; write %g%sbit or %g%sB/s", v.text, n, prefix, n, strings.ToUpper(prefix))
		}
		if prefix, bits := strings.CutSuffix(strings.TrimSuffix(unit, "s"), "bit"); bits {
			n, unit = n/8, prefix+"b"
		} else if !strings.HasSuffix(strings.ToLower(typed), "b/s") {
			ok = false
		}
		scale, err := humanize.ParseBytes("1" + unit)
		if n *= float64(scale); !ok || err != nil || n < 1 {
			return 0, v.wants("a rate above zero such as 10gbit or 500MB/s, or unlimited")
		}
		return netem.Rate(n), nil
	}
}

func drift(v value) (float64, error) {
	d, err := share(v)
	if d > 0.5 {
		return 0, v.wants("at most 50%")
	}
	return d, err
}

func price(v value) (time.Duration, error) {
	d, err := duration(v)
	if d > 10*time.Second {
		return 0, v.wants("at most 10s")
	}
	return d, err
}

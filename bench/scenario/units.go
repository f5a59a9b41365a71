package scenario

import (
	"cmp"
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

// ends splits a range such as 1ms..3ms.
func (v value) ends() (low, high value, ok bool) {
	low, high = v, v
	low.text, high.text, ok = strings.Cut(v.text, "..")
	return low, high, ok
}

func randomTime(v value) (d netem.Dist, err error) {
	const forms = "2ms, 1ms..3ms, {mean: 2ms} or {p50: 2ms, p99: 15ms}"
	a, b, isRange := v.ends()
	switch {
	case isRange:
		d.Shape = netem.Uniform
	case v.form != scalar:
		fields, err := v.fields(forms, "mean", "p50", "p99")
		if err != nil {
			return d, err
		}
		if mean, ok := fields["mean"]; ok && len(fields) == 1 {
			d.Shape, a, b = netem.Exponential, mean, mean
		} else if !ok && len(fields) == 2 {
			d.Shape, a, b = netem.LogNormal, fields["p50"], fields["p99"]
		} else {
			return d, v.wants(forms)
		}
	default:
		d.A, err = duration(v)
		return d, err
	}
	if d.A, err = duration(a); err != nil {
		return d, err
	}
	if d.B, err = duration(b); err == nil && (d.B < d.A || d.Shape == netem.LogNormal && d.A == 0) {
		return d, v.wants("the lower time first, and a p50 above zero")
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

func loss(v value) (l netem.Loss, err error) {
	if v.form == scalar {
		l.Good, err = share(v)
		return l, err
	}
	const forms = "1%, {rate: 1%, burst: 4} or {p: 1%, r: 25%, bad: 100%, good: 0%}"
	fields, err := v.fields(forms, "rate", "burst", "p", "r", "bad", "good")
	if err != nil {
		return l, err
	}
	l.Bad = 1
	rate, burst := -1.0, 0.0
	err = cmp.Or(
		read(fields, "rate", share, &rate), read(fields, "burst", number, &burst), read(fields, "p", share, &l.P),
		read(fields, "r", share, &l.R), read(fields, "bad", share, &l.Bad), read(fields, "good", share, &l.Good))
	switch {
	case err != nil:
	case rate >= 0 && burst >= 1 && len(fields) == 2:
		if l.R, l.P = 1/burst, rate/(1-rate)/burst; l.P > 1 {
			return l, v.errorf("bursts this short cannot add up to that rate; raise burst")
		}
	case rate >= 0 || burst > 0 || l.R == 0:
		return l, v.wants(forms)
	}
	return l, err
}

// read parses a field into target, if it is there.
func read[T any](fields map[string]value, name string, parse parseFunc[T], target *T) (err error) {
	if v, ok := fields[name]; ok {
		*target, err = parse(v)
	}
	return err
}

func optional[T any](parse parseFunc[T]) parseFunc[*T] {
	return func(v value) (*T, error) {
		parsed, err := parse(v)
		return &parsed, err
	}
}

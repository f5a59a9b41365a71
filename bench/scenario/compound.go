package scenario

import (
	"cmp"
	"math"
	"strings"

	"github.com/quorumlab/quorumlab/internal/kv"
	"github.com/quorumlab/quorumlab/netem"
	"github.com/quorumlab/quorumlab/workload"
)

// These values have several forms, or parts.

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

func valueSizes(v value) (mix []workload.Sized, err error) {
	bytes := size(0, kv.MaxValue)
	if v.form != mapping {
		n, err := bytes(v)
		return []workload.Sized{{Bytes: n, Share: 1}}, err
	}
	total := 0.0
	for i, item := range v.items {
		name := value{Place: item.Place, key: v.key, text: v.names[i]}
		var sized workload.Sized
		if sized.Bytes, err = bytes(name); err != nil {
			return nil, err
		}
		if sized.Share, err = share(item); err != nil {
			return nil, err
		}
		mix, total = append(mix, sized), total+sized.Share
	}
	if math.Abs(total-1) > 0.005 {
		return nil, v.errorf("the shares add up to %.4g%%; make them 100%%", 100*total)
	}
	return mix, nil
}

package results

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a figure with its 95% interval. With fewer than two samples, Low and High are NaN.
type Estimate struct {
	Value, Low, High float64
	Samples          int
}

// HasInterval reports whether there were enough samples for one.
func (e Estimate) HasInterval() bool { return e.Samples > 1 }

func estimate(value, standardError float64, samples int, freedom float64) Estimate {
	e := Estimate{value, math.NaN(), math.NaN(), samples}
	if e.HasInterval() {
		margin := standardError * distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975)
		e.Low, e.High = max(0, value-margin), value+margin
	}
	return e
}

// Column returns the figures that the trials have for a column.
func Column(trials []Trial, column string) (values []float64) {
	for _, t := range trials {
		if v, ok := t.Metrics[column]; ok {
			values = append(values, v)
		}
	}
	return values
}

// Mean returns the mean of a column over trials. Without any figure, it is NaN.
func Mean(trials []Trial, column string) Estimate {
	values := Column(trials, column)
	if len(values) == 0 {
		return estimate(math.NaN(), 0, 0, 0)
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return estimate(mean, stat.StdErr(deviation, float64(len(values))), len(values), float64(len(values)-1))
}

// Quantile returns the value that a share p of values do not exceed. The median of an even number
// of values lies between the middle two.
func Quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	if p == 0.5 {
		return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	}
	return stat.Quantile(p, stat.Empirical, sorted, nil)
}

// Comparison is the ratio of the means of a column in two sets of trials.
type Comparison struct {
	A, B float64
	// Ratio is A/B. It is 1 if both are zero, and infinite if only B is.
	Ratio Estimate
	// Differs says that the interval leaves out equality.
	Differs bool
}

// histogramResolution is the relative width of a histogram's bucket. Percentiles that are closer
// than that cannot be told apart, however steady they are.
const histogramResolution = 1.0 / 1024

// Compare pairs the trials by their number. The interval is Student's, for the ratio of means
// linearised by the delta method; unlike a mean of ratios, that allows figures of zero.
// Without any pair that has the column, all figures are NaN and the ratio has no Samples.
func Compare(a, b []Trial, column string) Comparison {
	partners := map[int]float64{}
	for _, t := range b {
		if v, ok := t.Metrics[column]; ok {
			partners[t.Number] = v
		}
	}
	var xs, ys []float64
	for _, t := range a {
		x, hasX := t.Metrics[column]
		if y, hasY := partners[t.Number]; hasX && hasY {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	n := len(xs)
	if n == 0 {
		return Comparison{math.NaN(), math.NaN(), estimate(math.NaN(), 0, 0, 0), false}
	}
	c := Comparison{A: stat.Mean(xs, nil), B: stat.Mean(ys, nil)}
	if c.B == 0 {
		ratio := 1.0
		if c.A > 0 {
			ratio = math.Inf(1)
		}
		c.Ratio = estimate(ratio, 0, n, float64(n-1))
		c.Differs = estimate(c.A, stat.StdErr(stat.StdDev(xs, nil), float64(n)), n, float64(n-1)).Low > 0
		return c
	}
	ratio := c.A / c.B
	residuals := make([]float64, n)
	for i := range xs {
		residuals[i] = (xs[i] - ratio*ys[i]) / c.B
	}
	c.Ratio = estimate(ratio, stat.StdErr(stat.StdDev(residuals, nil), float64(n)), n, float64(n-1))
	if ratio == 0 {
		// The residuals are all zero then, so the question is whether B is surely above zero.
		c.Differs = Compare(b, a, column).Differs
		return c
	}
	if strings.HasSuffix(column, "_ms") {
		c.Ratio.Low, c.Ratio.High = c.Ratio.Low*(1-histogramResolution), c.Ratio.High*(1+histogramResolution)
	}
	c.Differs = c.Ratio.Low > 1 || c.Ratio.High < 1
	return c
}

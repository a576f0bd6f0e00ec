package config

import (
	"slices"
	"time"

	"github.com/capi-pivot/capi-pivot/internal/fault"
)

// InWaves reports whether the options ask for a move in batches.
func (c *Config) InWaves() bool {
	return c.SkipUnready || slices.ContainsFunc([]string{"batch", "max-clusters", "not-after", "failure-budget", "parallel"}, c.Given)
}

// Deadline returns the moment that --not-after means to a run that starts now, or the zero time without one.
func (c *Config) Deadline(now time.Time) (time.Time, error) {
	if c.NotAfter == "" {
		return time.Time{}, nil
	}
	if moment, err := time.Parse(time.RFC3339, c.NotAfter); err == nil {
		return moment, nil
	}
	if length, err := time.ParseDuration(c.NotAfter); err == nil && length >= 0 {
		return now.Add(length), nil
	}
	clock, err := time.Parse("15:04", c.NotAfter)
	if err != nil {
		return time.Time{}, fault.Usage("--not-after is %q; give a duration such as 90m, a time of day such as 05:00, or a moment such as 2027-01-31T05:00:00Z", c.NotAfter)
	}
	// The nearest such time, so that a run which starts a minute late does not get a whole day.
	on := func(days int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()+days, clock.Hour(), clock.Minute(), 0, 0, now.Location())
	}
	return slices.MinFunc([]time.Time{on(-1), on(0), on(1)}, func(a, b time.Time) int {
		return int((a.Sub(now).Abs() - b.Sub(now).Abs()) / time.Second)
	}), nil
}

func (c *Config) checkWaves() error {
	_, err := c.Deadline(time.Now())
	switch {
	case c.Batch < 1 || c.Parallel < 1 || (c.Given("max-clusters") && c.MaxClusters < 1):
		return fault.Usage("--batch, --parallel and --max-clusters must be at least 1")
	case c.FailureBudget < 0:
		return fault.Usage("--failure-budget is %d; give 0 or more", c.FailureBudget)
	case c.InWaves() && (c.WritesBackup() || c.ReadsBackup()):
		return fault.Usage("a backup is written and restored whole, not in batches; give --backup for one of each batch, or leave out the options of a wave")
	case c.InWaves() && c.Output == OutputMermaid:
		return fault.Usage("--output %s does not show batches; use text, json or markdown", c.Output)
	}
	return err
}

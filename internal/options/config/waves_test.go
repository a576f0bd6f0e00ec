package config

import (
	"testing"
	"time"
)

func TestDeadline(t *testing.T) {
	now := time.Date(2027, 1, 31, 23, 30, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m":                  "2027-02-01T01:00:00+01:00",
		"0s":                   "2027-01-31T23:30:00+01:00",
		"05:00":                "2027-02-01T05:00:00+01:00",
		"23:29":                "2027-01-31T23:29:00+01:00", // Just missed, and not tomorrow's.
		"2027-03-01T05:00:00Z": "2027-03-01T05:00:00Z",
		"-1h":                  "",
		"25:00":                "",
		"2027-03-01":           "",
	} {
		deadline, err := (&Config{NotAfter: text}).Deadline(now)
		if got := deadline.Format(time.RFC3339); (err != nil) != (want == "") || (err == nil && got != want) {
			t.Errorf("%s: got %s and %v, want %q", text, got, err, want)
		}
	}
}

package bucket

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// backups makes a listing, the newest first, from words such as "a5": the series, the hour, and ! for an incomplete one.
func backups(words string) (all []Dated) {
	for _, word := range strings.Fields(words) {
		all = append(all, Dated{Series: Series{Name: word[:1]}, Address: word, Time: time.Unix(int64(word[1])*3600, 0), Incomplete: strings.HasSuffix(word, "!")})
	}
	return all
}

func TestExpired(t *testing.T) {
	for _, test := range []struct {
		all, fresh string
		keep       int
		want       string
	}{
		{"a5 a4 b3 a2 a1", "a5", 2, "a2 a1"},
		{"a5 a4", "a5", 2, ""},
		{"a7 a6 a5 a4", "a5", 1, "a4"},
		{"a5! a4! a3! a2 a1", "a5!", 2, "a3!"},
		{"a5! a2", "a5!", 1, ""},
		{"a5 a4! a3 a2! a1", "a5", 3, "a2!"},
		{"a4 a3", "a5", 1, "a4 a3"},
	} {
		var got []string
		for _, one := range expired(backups(test.all), backups(test.fresh)[0], test.keep) {
			got = append(got, one.Address)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestNewest(t *testing.T) {
	for _, test := range []struct{ all, names, want string }{
		{"a5 a4", "", "a5 0"}, {"a5! a4", "", "a4 1"}, {"a5! a4!", "", "a5! 0"}, {"b5 a4", "", "b5 1"}, {"b5 a4", "a", "a4 0"}, {"b5 a4", "c", "b5 1"},
	} {
		picked, warnings := Newest(backups(test.all), strings.Fields(test.names))
		if got := fmt.Sprint(picked.Address, " ", len(warnings)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestName_Format1StaysReadableAndNothingElseIsOurs(t *testing.T) {
	const sample = "fleet.edge-1_20261229T010203.456Z_0123456789ab_k3xq7a_incomplete.tar.gz.age"
	want := Dated{Series: Series{"fleet.edge-1", "0123456789ab"}, Time: time.Date(2026, 12, 29, 1, 2, 3, 456e6, time.UTC), Incomplete: true}
	for _, name := range []string{sample, newName(want)} {
		if got, isOurs := parseName(name); got != want || !isOurs {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	for _, name := range []string{"old/" + sample, sample + ".bak", "Copy of " + sample, "fleet.tar.gz.age", strings.Replace(sample, "1229", "1329", 1)} {
		if _, isOurs := parseName(name); isOurs {
			t.Errorf("%s passes for ours", name)
		}
	}
}

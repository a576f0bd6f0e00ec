package record

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

// The sample is the plan of a real wave's second run.
func TestWaveFormat1_StaysReadable(t *testing.T) {
	content, err := os.ReadFile("testdata/wave-format-1.json")
	if err != nil {
		t.Fatal(err)
	}

	wave, err := DecodeWave(string(content))

	if err != nil {
		t.Fatal(err)
	}
	failed := wave.Batches[2]
	got := fmt.Sprintln(wave.Name, wave.Run, wave.Selection.Namespace, wave.NotAfter.Year(), wave.FailureBudget, wave.SkipUnready, len(wave.Skipped),
		wave.Failures, wave.Canary().Clusters(), wave.Canary().State, failed.Clusters(), failed.State, failed.ExitCode, wave.Batches[3].Whole)
	if want := "fleet run fleet 2099 1 true 1 map[fleet/bb:1] [fleet/cc] moved [fleet/bb] failed 5 true\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestDecodeWave_RefusesWhatItCannotTrust(t *testing.T) {
	for text, isNewer := range map[string]bool{
		``:                                false,
		`{"format": 1`:                    false,
		`{"format": 1}`:                   false,
		`{"format": 2, "batches": "new"}`: true,
		`{"format": 1, "plan": "p", "batches": [null]}`: false,
		`{"format": 1, "plan": "p", "skipped": null}`:   false,
	} {
		if _, err := DecodeWave(text); err == nil || errors.Is(err, ErrNewer) != isNewer {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

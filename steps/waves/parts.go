package waves

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/record"
)

type stage string

const first, middle, last stage = "first", "middle", "last"

// part is some of a wave's batches. In the middle stage those are batch number from and, unless step is 0, each step-th after it.
type part struct {
	stage      stage
	from, step int
}

func parsePart(text string) (part, error) {
	if named := stage(text); named == first || named == last {
		return part{stage: named}, nil
	}
	fromText, stepText, strides := strings.Cut(text, "/")
	from, fromErr := strconv.Atoi(fromText)
	step, stepErr := strconv.Atoi(stepText)
	if fromErr != nil || from < 1 || (strides && (stepErr != nil || step < 1)) {
		return part{}, fault.Usage("--part is %q; give first, last, a batch's number, or a number and a step such as 2/4", text)
	}
	return part{stage: middle, from: from, step: step}, nil
}

func stageOf(wave *record.Wave, at int) stage {
	batch := wave.Batches[at]
	switch canary := slices.Index(wave.Batches, wave.Canary()); {
	case batch.Last:
		return last
	case batch.Resumed || at <= canary || canary < 0:
		return first
	}
	return middle
}

// has reports whether the part holds the batch at an index. The first part grows when its canary turns out empty.
func (p part) has(wave *record.Wave, at int) bool {
	if stageOf(wave, at) != p.stage {
		return false
	}
	number := at + 1
	return p.stage != middle || number == p.from || (p.step > 0 && number > p.from && (number-p.from)%p.step == 0)
}

// answersFor returns the batches whose failure fails the part. An engine goes on only if the first part succeeds,
// so that one overlooks a batch of an earlier run that no retry would mend. The budget and the report still count it.
func (p part) answersFor(wave *record.Wave) []*record.Batch {
	var batches []*record.Batch
	for at, batch := range wave.Batches {
		if p.has(wave, at) && (!batch.Resumed || batch.ExitCode == fault.CodeTemporary) {
			batches = append(batches, batch)
		}
	}
	return batches
}

// middleParts is what an engine fans out over: each batch by itself or, for one that cannot throttle, --parallel lanes of them.
func middleParts(wave *record.Wave, options *config.Config) []string {
	parts := []string{}
	for at := range wave.Batches {
		switch {
		case stageOf(wave, at) != middle:
		case !options.Given("parallel"):
			parts = append(parts, strconv.Itoa(at+1))
		case len(parts) < options.Parallel:
			parts = append(parts, fmt.Sprintf("%d/%d", at+1, options.Parallel))
		}
	}
	if len(parts) == 0 && options.Given("parallel") {
		return []string{strconv.Itoa(len(wave.Batches) + 1)} // Tekton skips all that follows an empty matrix.
	}
	return parts
}

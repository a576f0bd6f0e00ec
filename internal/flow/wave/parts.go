package wave

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

type stage string

const first, middle, last stage = "first", "middle", "last"

// Part is some of a wave's batches. In the middle stage those are batch number from and, unless step is 0, each step-th after it.
type Part struct {
	stage      stage
	from, step int
}

// allParts are a whole wave, in order.
var allParts = []Part{{stage: first}, {stage: middle, from: 1, step: 1}, {stage: last}}

// ParsePart reads the value of --part.
func ParsePart(text string) (Part, error) {
	if named := stage(text); named == first || named == last {
		return Part{stage: named}, nil
	}
	fromText, stepText, strides := strings.Cut(text, "/")
	from, fromErr := strconv.Atoi(fromText)
	step, stepErr := strconv.Atoi(stepText)
	if fromErr != nil || from < 1 || (strides && (stepErr != nil || step < 1)) {
		return Part{}, fault.Usage("--part is %q; give first, last, a batch's number, or a number and a step such as 2/4", text)
	}
	return Part{stage: middle, from: from, step: step}, nil
}

func stageOf(plan *record.Wave, at int) stage {
	batch := plan.Batches[at]
	switch canary := slices.Index(plan.Batches, plan.Canary()); {
	case batch.Last:
		return last
	case batch.Resumed || at <= canary || canary < 0:
		return first
	}
	return middle
}

// has reports whether the part holds the batch at an index. The first part grows when its canary turns out empty.
func (p Part) has(plan *record.Wave, at int) bool {
	if stageOf(plan, at) != p.stage {
		return false
	}
	number := at + 1
	return p.stage != middle || number == p.from || (p.step > 0 && number > p.from && (number-p.from)%p.step == 0)
}

// answersFor returns the batches whose failure fails the part. An engine goes on only if the first part succeeds,
// so that one overlooks a batch of an earlier run that no retry would mend. The budget and the report still count it.
func (p Part) answersFor(plan *record.Wave) []*record.Batch {
	var batches []*record.Batch
	for at, batch := range plan.Batches {
		if p.has(plan, at) && (!batch.Resumed || batch.ExitCode == fault.CodeTemporary) {
			batches = append(batches, batch)
		}
	}
	return batches
}

// middleParts is what an engine fans out over: each batch by itself or, for one that cannot throttle, --parallel lanes of them.
func middleParts(plan *record.Wave, options *config.Config) []string {
	parts := []string{}
	for at := range plan.Batches {
		switch {
		case stageOf(plan, at) != middle:
		case !options.Given("parallel"):
			parts = append(parts, strconv.Itoa(at+1))
		case len(parts) < options.Parallel:
			parts = append(parts, fmt.Sprintf("%d/%d", at+1, options.Parallel))
		}
	}
	if len(parts) == 0 && options.Given("parallel") {
		return []string{strconv.Itoa(len(plan.Batches) + 1)} // Tekton skips all that follows an empty matrix.
	}
	return parts
}

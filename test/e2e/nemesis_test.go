package e2e

import (
	"cmp"
	"fmt"
	"os"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab/nemesis"
)

// PIVOT_TEST_SEEDS chooses other seeds, as FIRST-LAST.
func TestNemesis(t *testing.T) {
	var first, last uint64
	if _, err := fmt.Sscanf(cmp.Or(os.Getenv("PIVOT_TEST_SEEDS"), "1-20"), "%d-%d", &first, &last); err != nil || last < first {
		t.Fatal("give the seeds as FIRST-LAST, such as 1-200")
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { nemesis.Run(parallelCase(t), seed) })
	}
}

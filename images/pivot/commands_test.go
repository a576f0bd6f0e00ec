package main

import (
	"slices"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/catalog"
)

func TestCatalogPublishesEveryCommand(t *testing.T) {
	published, err := catalog.Load("../..")
	if err != nil {
		t.Fatal(err)
	}
	listed := []string{"submit", "check-backup"} // Only the CronJobs run the one, and the other needs no cluster.
	for _, step := range published.Steps {
		listed = append(listed, step.Name)
	}
	var all, steps []string
	for _, one := range commands() {
		if all = append(all, one.name); one.group == "steps" {
			steps = append(steps, one.name)
		}
	}
	slices.Sort(all)
	slices.Sort(listed)
	if !slices.Equal(all, listed) || !slices.Equal(steps, published.Move) {
		t.Errorf("the binary has %v with the move %v, and the catalog %v with %v", all, steps, listed, published.Move)
	}
}

package advice

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan"
	"github.com/capi-pivot/capi-pivot/internal/plan/attempt"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

func adviser(options config.Config, stored *record.Record) *Adviser {
	options.Kubeconfig, options.ToKubeconfig = "old.yaml", "new one.yaml"
	return &Adviser{
		Request: &request.Request{Options: &options, Mode: request.ModeOf(&options), Name: stored.Name}, Attempt: &attempt.Attempt{Record: stored},
		IsGivenTarget: func(side record.Side) bool { return side.ID != "elsewhere" },
	}
}

func TestNext(t *testing.T) {
	const sides = "--name fleet --kubeconfig old.yaml --to-kubeconfig 'new one.yaml'`"
	in := func(name string, phase plan.Phase) record.Record {
		return record.Record{Name: name, State: plan.State{Phase: phase}, Backup: strings.HasSuffix(name, ".backup")}
	}
	elsewhere := in("fleet", plan.RollingBack)
	elsewhere.Target.ID = "elsewhere"
	for name, test := range map[string]struct {
		options config.Config
		stored  record.Record
		want    string
	}{
		"done":      {stored: in("fleet", plan.Done)},
		"copied":    {stored: in("fleet", plan.Copied), want: "finish it with `pivot move " + sides + " (the next step is reown), or undo it with `pivot rollback " + sides},
		"committed": {stored: in("fleet", plan.Committed), want: "finish it with `pivot move " + sides + " (the next step is release); it cannot be undone"},
		"a backup":  {stored: in("fleet.backup", plan.Pausing), want: "run the backup again, or lift its pauses with `pivot rollback --name fleet.backup --kubeconfig old.yaml`"},
		"no source": {config.Config{SourceLost: true}, in("fleet", plan.Verified), "finish it with `pivot unpause --source-lost " + sides},
		"in a pod": {
			config.Config{RunID: "1"}, in("fleet", plan.RollingBack),
			"finish undoing it with `pivot rollback --name fleet --kubeconfig SOURCE_KUBECONFIG --to-kubeconfig TARGET_KUBECONFIG`",
		},
		"another target": {stored: elsewhere, want: "finish undoing it with `pivot rollback --name fleet --kubeconfig old.yaml --to-kubeconfig TARGET_KUBECONFIG`"},
	} {
		if got := adviser(test.options, &test.stored).Next(&test.stored); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestShellLine_GivesAShellTheSameWords(t *testing.T) {
	word := rapid.StringOf(rapid.RuneFrom([]rune("a-=/ '\"\\$`*;\n~#!é")))
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 4).Draw(t, "words")
		printed, err := exec.Command("/bin/sh", "-c", ShellLine([]string{"printf", `%s\0`}, words)).Output()
		if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(printed) != want {
			t.Fatalf("the shell got %q (%v), want %q", printed, err, want)
		}
	})
}

func TestWays_NameEachRiskAndWhatItGivesUp(t *testing.T) {
	cluster := object.KeyOf(object.Cluster, "fleet", "a")
	for name, test := range map[string]struct {
		phase     plan.Phase
		objection plan.Objection
		want      []string
	}{
		"a lost original": {plan.Verified, plan.Objection{Guard: plan.LostOriginal, Unit: cluster, Object: cluster, Intent: plan.Proceed}, []string{
			"put the objects back on the source", "finish it with `pivot move --allow lost-original=Cluster/fleet/a ", "undo it with `pivot rollback --allow last-copy=Cluster/fleet/a ",
		}},
		"a live copy": {plan.Verified, plan.Objection{Guard: plan.LiveCopy, Unit: cluster, Object: cluster, Intent: plan.WriteCopies}, []string{
			"which keeps the live copies", "which deletes the live copies",
		}},
		"a namesake after the commit": {plan.Committed, plan.Objection{Guard: plan.OneDriver, Unit: cluster, Object: cluster, Intent: plan.CreateCopies}, []string{
			"remove it from the target",
		}},
		"a lost copy after the commit": {plan.Released, plan.Objection{Guard: plan.Incomplete, Unit: cluster, Object: cluster, Intent: plan.WakeTarget}, []string{
			"put the objects back on the target", "finish it with `pivot move --allow stay-paused=Cluster/fleet/a ",
		}},
	} {
		stored := &record.Record{Name: "fleet", State: plan.State{Phase: test.phase, Mirrored: true}}
		if got := adviser(config.Config{}, stored).Ways([]plan.Objection{test.objection}); !slices.EqualFunc(got, test.want, strings.Contains) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

// Code generated from catalog.yaml by "make generate". DO NOT EDIT.

// Package steps lists the commands of the binary. Each has a package of its own below this one.
package steps

import (
	"github.com/capi-pivot/capi-pivot/internal/flow"
	"github.com/capi-pivot/capi-pivot/steps/audit"
	"github.com/capi-pivot/capi-pivot/steps/awaitapproval"
	"github.com/capi-pivot/capi-pivot/steps/awaitcluster"
	"github.com/capi-pivot/capi-pivot/steps/awaitproviders"
	"github.com/capi-pivot/capi-pivot/steps/backup"
	"github.com/capi-pivot/capi-pivot/steps/backups"
	"github.com/capi-pivot/capi-pivot/steps/checkbackup"
	"github.com/capi-pivot/capi-pivot/steps/copy"
	"github.com/capi-pivot/capi-pivot/steps/drill"
	"github.com/capi-pivot/capi-pivot/steps/endrun"
	"github.com/capi-pivot/capi-pivot/steps/endwave"
	"github.com/capi-pivot/capi-pivot/steps/move"
	"github.com/capi-pivot/capi-pivot/steps/movepart"
	"github.com/capi-pivot/capi-pivot/steps/patchfields"
	"github.com/capi-pivot/capi-pivot/steps/pause"
	"github.com/capi-pivot/capi-pivot/steps/plan"
	"github.com/capi-pivot/capi-pivot/steps/preflight"
	"github.com/capi-pivot/capi-pivot/steps/profiles"
	"github.com/capi-pivot/capi-pivot/steps/providers"
	"github.com/capi-pivot/capi-pivot/steps/rebase"
	"github.com/capi-pivot/capi-pivot/steps/release"
	"github.com/capi-pivot/capi-pivot/steps/reown"
	"github.com/capi-pivot/capi-pivot/steps/restore"
	"github.com/capi-pivot/capi-pivot/steps/rollback"
	"github.com/capi-pivot/capi-pivot/steps/stage"
	"github.com/capi-pivot/capi-pivot/steps/status"
	"github.com/capi-pivot/capi-pivot/steps/submit"
	"github.com/capi-pivot/capi-pivot/steps/unfence"
	"github.com/capi-pivot/capi-pivot/steps/unpause"
	"github.com/capi-pivot/capi-pivot/steps/verify"
)

// Steps are all commands, in the order of the help.
var Steps = flow.Steps{
	All: []flow.Step{
		preflight.Step,
		pause.Step,
		copy.Step,
		reown.Step,
		patchfields.Step,
		verify.Step,
		release.Step,
		unpause.Step,
		move.Step,
		stage.Step,
		plan.Step,
		rollback.Step,
		status.Step,
		audit.Step,
		providers.Step,
		unfence.Step,
		rebase.Step,
		backup.Step,
		restore.Step,
		drill.Step,
		backups.Step,
		checkbackup.Step,
		profiles.Step,
		awaitcluster.Step,
		awaitproviders.Step,
		movepart.Step,
		endwave.Step,
		awaitapproval.Step,
		endrun.Step,
		submit.Step,
	},
	Move: []string{"preflight", "pause", "copy", "reown", "patch-fields", "verify", "release", "unpause"},
}

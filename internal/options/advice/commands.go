package advice

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/options/config"
	"github.com/capi-pivot/capi-pivot/internal/options/request"
	"github.com/capi-pivot/capi-pivot/internal/plan/record"
)

// These stand in a printed command for a file that this process cannot know.
const (
	sourcePlaceholder = "SOURCE_KUBECONFIG"
	targetPlaceholder = "TARGET_KUBECONFIG"
	backupPlaceholder = "BACKUP_FILE"
)

// selectionFlags say which move is meant, until a record does.
var selectionFlags = []string{
	"name", "namespace", "all-namespaces", "cluster", "selector", "all", "to-cluster", "to-namespace", "keep-status", "include-kind",
	"abandon-kind", "exclude", "class-map", "conversion", "conversion-yaml", "drop-manager", "ignore-field", "allow",
	"include", "profile", "profile-yaml", "strict", "suspend-gitops", "with-namespace",
}

// Command returns the command line that runs a step of this move.
func (a *Adviser) Command(step string, flags ...string) string {
	if stored := a.Attempt.Record; stored.IsOpen() || (stored != nil && step == "rollback") {
		return a.commandFor(stored, step, flags...)
	}
	words := slices.Concat(a.program(step), flags, a.options().Arguments(selectionFlags...))
	if a.Request.Mode == request.Restore {
		return ShellLine(words, a.backupFlags(step), a.restoreFlags(), a.recordFlags())
	}
	words = append(words, a.sourceFlags("kubeconfig")...)
	if a.options().ToCluster == "" {
		words = append(words, a.targetFlags("to-kubeconfig", record.Side{})...)
	}
	return ShellLine(words, a.recordFlags())
}

// CommandTo returns the command line that runs a step of the named move against a target. An empty Side stands for any.
func (a *Adviser) CommandTo(step, name string, target record.Side) string {
	return a.commandFor(&record.Record{Name: name, Target: target}, step)
}

func (a *Adviser) commandFor(r *record.Record, step string, flags ...string) string {
	words := slices.Concat(a.program(step), flags, []string{"--name", r.Name})
	sourceHasTheKubeconfig := r.Selection.ToCluster != "" && a.Request.Mode != request.SourceLost && !slices.Contains(flags, "--source-lost")
	switch {
	case request.ModeOfName(r.Name) == request.Restore:
		return ShellLine(words, a.backupFlags(step), a.restoreFlags(), a.recordFlags())
	case r.Backup || sourceHasTheKubeconfig:
		return ShellLine(words, a.sourceFlags("kubeconfig"), a.recordFlags())
	}
	return ShellLine(words, a.sourceFlags("kubeconfig"), a.targetFlags("to-kubeconfig", r.Target), a.recordFlags())
}

// StatusOnSource returns the command line that shows a move on its source, for someone whose own --kubeconfig is its target.
func (a *Adviser) StatusOnSource(name string) string {
	return ShellLine(a.program("status"), []string{"--name", name, "--kubeconfig", sourcePlaceholder}, a.sourceFlags("to-kubeconfig"), a.recordFlags())
}

// FailOver returns the command line that wakes a standby, for someone whose own --kubeconfig is that standby.
func (a *Adviser) FailOver(name string) string {
	return ShellLine(a.program("unpause"), []string{"--source-lost", "--name", name, "--kubeconfig", sourcePlaceholder}, a.ownAsTarget(), a.recordFlags())
}

func (a *Adviser) ownAsTarget() []string {
	if flags := a.sourceFlags("to-kubeconfig"); len(flags) > 0 {
		return flags
	}
	return []string{"--to-kubeconfig", targetPlaceholder}
}

// StatusOnTarget returns the command line that lists the target's mirrors.
func (a *Adviser) StatusOnTarget() string {
	return ShellLine(a.program("status"), a.targetFlags("kubeconfig", record.Side{}), a.recordFlags())
}

// Kubectl returns a kubectl command line for the source, or else for the target.
func (a *Adviser) Kubectl(onSource bool, words ...string) string {
	flags := a.targetFlags("kubeconfig", record.Side{})
	if onSource {
		flags = a.sourceFlags("kubeconfig")
	} else if a.Request.Mode == request.Restore && !a.options().HasTarget() && !a.inPod() {
		flags = nil
	}
	if at := slices.Index(flags, "--kubeconfig-context"); at >= 0 {
		flags[at] = "--context"
	}
	return ShellLine([]string{"kubectl"}, flags, words)
}

// TargetKubeconfig returns the flags by which clusterctl reaches the target, or none if the command has no target.
func (a *Adviser) TargetKubeconfig() []string {
	if !a.options().HasTarget() {
		return nil
	}
	return a.targetFlags("kubeconfig", record.Side{})
}

// LostFlags repeats what this command was told of a lost side.
func (a *Adviser) LostFlags() []string {
	var flags []string
	switch a.Request.Mode {
	case request.SourceLost:
		flags = append(flags, "--source-lost")
	case request.TargetLost:
		flags = append(flags, "--target-lost")
	}
	if slices.Contains(a.options().Allow, config.AllowOtherAddress) {
		flags = append(flags, "--allow", config.AllowOtherAddress)
	}
	return flags
}

// inPod reports whether this process's files and Secrets mean nothing to whoever reads its messages.
func (a *Adviser) inPod() bool {
	c := a.options()
	return c.RunID != "" || c.MessageFile != "" || c.KubeconfigSecret != "" || c.ToKubeconfigSecret != "" || c.ToInCluster || c.Source != nil
}

// sourceFlags gives this process's --kubeconfig under the name of a flag.
func (a *Adviser) sourceFlags(flag string) []string {
	switch {
	case !a.inPod():
		return kubeconfigFlags(flag, a.options().Kubeconfig, a.options().KubeconfigContext)
	case flag == "kubeconfig":
		return []string{"--" + flag, sourcePlaceholder}
	}
	return []string{"--" + flag, targetPlaceholder}
}

// targetFlags gives this process's --to-kubeconfig under the name of a flag, unless that leads elsewhere than wanted.
func (a *Adviser) targetFlags(flag string, wanted record.Side) []string {
	flags := kubeconfigFlags(flag, a.options().ToKubeconfig, a.options().ToKubeconfigContext)
	if len(flags) > 0 && !a.inPod() && a.IsGivenTarget(wanted) {
		return flags
	}
	return []string{"--" + flag, targetPlaceholder}
}

// restoreFlags names a restore's one cluster. status knows it as its source.
func (a *Adviser) restoreFlags() []string {
	if a.Request.Mode != request.Restore || a.inPod() {
		return a.sourceFlags("to-kubeconfig")
	}
	return kubeconfigFlags("to-kubeconfig", a.options().ToKubeconfig, a.options().ToKubeconfigContext)
}

func (a *Adviser) backupFlags(step string) []string {
	switch {
	case step == "unpause" || step == "rollback":
		return nil
	case a.inPod() || !a.options().ReadsBackup():
		return []string{"--from-file", backupPlaceholder}
	}
	return a.options().Arguments("from-file", "from-directory", "identity")
}

func (a *Adviser) recordFlags() []string { return a.options().Arguments("record-namespace") }

func kubeconfigFlags(flag, path, context string) []string {
	var flags []string
	if path != "" {
		flags = append(flags, "--"+flag, path)
	}
	if context != "" {
		flags = append(flags, "--"+flag+"-context", context)
	}
	return flags
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellLine joins words into a line that a POSIX shell splits into the same words.
func ShellLine(parts ...[]string) string {
	words := slices.Concat(parts...)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// program begins a command as this process was called, since a plugin's user may have no pivot on the PATH.
func (a *Adviser) program(step string) []string {
	return append(strings.Fields(cmp.Or(a.options().Program, "pivot")), step)
}

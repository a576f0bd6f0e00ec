package move

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/kube"
	"github.com/capi-pivot/capi-pivot/internal/record"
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
}

// Command is the command line that runs a step of this move.
func (m *Move) Command(step string, flags ...string) string {
	if m.Record.IsOpen() || (m.Record != nil && step == "rollback") {
		return m.CommandFor(m.Record, step, flags...)
	}
	words := slices.Concat([]string{"pivot", step}, flags, m.Config.Arguments(selectionFlags...))
	if m.IsRestore() {
		return shellLine(words, m.backupFlags(step), m.restoreFlags(), m.recordFlags())
	}
	words = append(words, m.sourceFlags("kubeconfig")...)
	if m.Config.ToCluster == "" {
		words = append(words, m.targetFlags("to-kubeconfig", record.Side{})...)
	}
	return shellLine(words, m.recordFlags())
}

// CommandFor is the command line that runs a step of the move that has this record.
func (m *Move) CommandFor(r *record.Record, step string, flags ...string) string {
	words := slices.Concat([]string{"pivot", step}, flags, []string{"--name", r.Name})
	switch {
	case strings.HasPrefix(r.Name, config.RestorePrefix):
		return shellLine(words, m.backupFlags(step), m.restoreFlags(), m.recordFlags())
	case r.Backup, r.Selection.ToCluster != "" && !m.Config.SourceLost && !slices.Contains(flags, "--source-lost"):
		return shellLine(words, m.sourceFlags("kubeconfig"), m.recordFlags())
	}
	return m.commandTo(step, r.Name, r.Target, flags...)
}

func (m *Move) commandTo(step, name string, target record.Side, flags ...string) string {
	return shellLine([]string{"pivot", step}, flags, []string{"--name", name}, m.sourceFlags("kubeconfig"), m.targetFlags("to-kubeconfig", target), m.recordFlags())
}

// StatusOnSource is the command line that shows a move on its source, for someone whose own --kubeconfig is its target.
func (m *Move) StatusOnSource(name string) string {
	return shellLine([]string{"pivot", "status", "--name", name, "--kubeconfig", sourcePlaceholder}, m.sourceFlags("to-kubeconfig"), m.recordFlags())
}

func (m *Move) statusOnTarget() string {
	return shellLine([]string{"pivot", "status"}, m.targetFlags("kubeconfig", record.Side{}), m.recordFlags())
}

// Kubectl is a kubectl command line for one side.
func (m *Move) Kubectl(side *kube.Cluster, words ...string) string {
	flags := m.targetFlags("kubeconfig", record.Side{})
	if side == m.Source {
		flags = m.sourceFlags("kubeconfig")
	} else if m.IsRestore() && !m.Config.HasTarget() && !m.inPod() {
		flags = nil
	}
	if at := slices.Index(flags, "--kubeconfig-context"); at >= 0 {
		flags[at] = "--context"
	}
	return shellLine([]string{"kubectl"}, flags, words)
}

// inPod reports whether this process's files and Secrets mean nothing to whoever reads its messages.
func (m *Move) inPod() bool {
	c := m.Config
	return c.RunID != "" || c.MessageFile != "" || c.KubeconfigSecret != "" || c.ToKubeconfigSecret != "" || c.ToInCluster
}

func (m *Move) sourceFlags(flag string) []string {
	if m.inPod() && flag != "kubeconfig" {
		return []string{"--" + flag, targetPlaceholder}
	} else if m.inPod() {
		return []string{"--" + flag, sourcePlaceholder}
	}
	return kubeconfigFlags(flag, m.Config.Kubeconfig, m.Config.KubeconfigContext)
}

// targetFlags name the target that this process was given, unless that is not the one wanted. An empty Side wants any.
func (m *Move) targetFlags(flag string, wanted record.Side) []string {
	given := m.targetConfig.Config
	isWanted := given != nil && (wanted.ID == "" || wanted.InCluster || given.Host == wanted.Server)
	if given != nil && m.Target != nil && wanted.ID != "" {
		isWanted = m.Target.ID == wanted.ID
	}
	if flags := kubeconfigFlags(flag, m.Config.ToKubeconfig, m.Config.ToKubeconfigContext); isWanted && !m.inPod() && len(flags) > 0 {
		return flags
	}
	return []string{"--" + flag, targetPlaceholder}
}

// restoreFlags name a restore's one cluster. status knows it as its source.
func (m *Move) restoreFlags() []string {
	if !m.IsRestore() || m.inPod() {
		return m.sourceFlags("to-kubeconfig")
	}
	return kubeconfigFlags("to-kubeconfig", m.Config.ToKubeconfig, m.Config.ToKubeconfigContext)
}

func (m *Move) backupFlags(step string) []string {
	switch {
	case step == "unpause" || step == "rollback":
		return nil
	case m.inPod() || !m.Config.HasOrigin():
		return []string{"--from-file", backupPlaceholder}
	}
	return m.Config.Arguments("from-file", "from-directory", "identity")
}

func (m *Move) recordFlags() []string { return m.Config.Arguments("record-namespace") }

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

func shellLine(parts ...[]string) string {
	words := slices.Concat(parts...)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

package move

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-pivot/capi-pivot/internal/config"
	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/record"
	"github.com/capi-pivot/capi-pivot/internal/selection"
)

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// isForOneCommand reports whether a risk is one that no record keeps for later commands.
func isForOneCommand(risk string) bool {
	return risk == config.AllowLastCopy || risk == config.AllowStayPaused || risk == config.AllowOtherAddress
}

// asked is the selection that this process's options describe.
func (m *Move) asked() record.Selection {
	c := m.Config
	asked := record.Selection{
		Namespace: cmp.Or(c.Namespace, m.sourceConfig.Namespace), Clusters: union(c.Cluster), Selector: c.Selector,
		ToNamespace: c.ToNamespace, ToCluster: c.ToCluster, KeepStatus: union(c.KeepStatus),
		Include: union(c.IncludeKind), Abandon: union(c.AbandonKind), Exclude: union(c.Exclude),
		Allow: slices.DeleteFunc(union(c.Allow), isForOneCommand), IgnoreFields: union(c.IgnoreField),
		DropManagers: union(c.DropManager), ClassMap: union(c.ClassMap), Conversion: m.conversion,
	}
	if c.ToCluster != "" && !strings.Contains(c.ToCluster, "/") {
		asked.ToCluster = asked.Namespace + "/" + c.ToCluster
	}
	if c.AllNamespaces {
		asked.Namespace = ""
	}
	return asked
}

// nameFor derives a name from the selection alone, so that the same command finds the same move.
func nameFor(given string, asked record.Selection) string {
	// A namespace has no dot, so no other selection can come to these names.
	name := cmp.Or(asked.Namespace, "all.namespaces")
	if name+"." == config.RestorePrefix {
		name = "namespace." + name
	}
	switch {
	case given != "":
		return given
	case len(asked.Clusters) == 0 && asked.Selector == "":
		return name
	case len(asked.Clusters) == 1 && asked.Namespace != "":
		if readable := name + "." + asked.Clusters[0]; len(readable) <= config.LongestName && !strings.HasSuffix(readable, config.BackupSuffix) &&
			len(validation.IsDNS1123Subdomain(readable)) == 0 {
			return readable
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", asked.Namespace, asked.Clusters, asked.Selector))
	return fmt.Sprintf("%s.%x", strings.TrimRight(name[:min(len(name), 50)], "-"), sum[:5])
}

// settleSelection joins the options with the record. An option that contradicts an open move is an error.
func (m *Move) settleSelection() error {
	c, asked := m.Config, m.asked()
	picks := c.Narrows() || c.All || c.AllNamespaces
	m.Selection = asked
	if c.RequireSelection && !c.Narrows() && !c.All && (c.Name == "" || m.Record == nil) {
		return errNothingSelected
	}
	if m.Record == nil {
		return nil
	}
	recorded := m.Record.Selection
	anew := !m.Record.IsOpen() && !m.Undoing
	if anew && (picks || c.Name == "" || (c.Namespace != "" && c.Namespace != recorded.Namespace)) {
		return nil
	}
	// From here the name alone was given, or the move is open. Neither may come to mean a whole namespace.
	for flag, differs := range map[string]bool{
		"namespace":    (c.Namespace != "" || c.AllNamespaces) && asked.Namespace != recorded.Namespace,
		"cluster":      picks && !slices.Equal(asked.Clusters, recorded.Clusters),
		"selector":     picks && asked.Selector != recorded.Selector,
		"to-namespace": c.Given("to-namespace") && asked.ToNamespace != recorded.ToNamespace,
		"class-map":    c.Given("class-map") && !slices.Equal(asked.ClassMap, recorded.ClassMap),
		"conversion":   asked.Conversion != "" && strings.TrimSpace(asked.Conversion) != strings.TrimSpace(recorded.Conversion),
		"exclude":      c.Given("exclude") && !slices.Equal(asked.Exclude, recorded.Exclude),
	} {
		if differs && m.Record.IsOpen() {
			return fault.Usage("move %s was opened with another --%s; finish or undo it first, with just --name %s", m.Name, flag, m.Name)
		}
	}
	m.Selection = recorded
	m.Selection.KeepStatus, m.Selection.Allow = union(recorded.KeepStatus, asked.KeepStatus), union(recorded.Allow, asked.Allow)
	m.Selection.DropManagers, m.Selection.IgnoreFields = union(recorded.DropManagers, asked.DropManagers), union(recorded.IgnoreFields, asked.IgnoreFields)
	m.Selection.Include, m.Selection.Abandon = union(recorded.Include, asked.Include), union(recorded.Abandon, asked.Abandon)
	if anew {
		m.Selection.ToNamespace, m.Selection.Exclude = cmp.Or(asked.ToNamespace, recorded.ToNamespace), union(recorded.Exclude, asked.Exclude)
		m.Selection.ClassMap, m.Selection.Conversion = asked.ClassMap, asked.Conversion
		if m.Selection.Allow = asked.Allow; c.HasTarget() {
			m.Selection.ToCluster = asked.ToCluster
		}
	}
	return nil
}

var errNothingSelected = fault.Usage("nothing is selected; give cluster or selector, or all=true to move the whole namespace")

// CheckSelected fails where the options may resume a move, but do not say enough to start one.
func (m *Move) CheckSelected() error {
	if c := m.Config; c.RequireSelection && !c.Narrows() && !c.All && !m.Record.IsOpen() {
		return errNothingSelected
	}
	return nil
}

// Allows reports whether the user has accepted a risk.
func (m *Move) Allows(risk string) bool { return slices.Contains(m.Selection.Allow, risk) }

// Relocation says where objects go on the target.
func (m *Move) Relocation() selection.Relocation {
	return selection.Relocation{From: m.Selection.Namespace, To: m.Selection.ToNamespace}
}

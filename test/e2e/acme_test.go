package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/capi-pivot/capi-pivot/internal/dev/lab"
)

const infrastructureGroup = "infrastructure.cluster.x-k8s.io"

// acmeCRDs are a made-up provider's, which no built-in profile knows.
var acmeCRDs = []lab.CRD{
	{Group: infrastructureGroup, Kind: "AcmeDataTemplate"},
	{Group: infrastructureGroup, Kind: "AcmeFailureDomain", ClusterScoped: true},
	{Group: infrastructureGroup, Kind: "AcmeClusterIdentity", ClusterScoped: true},
	{Group: "metal.acme.example", Kind: "Rack"},
	{Group: "metal.acme.example", Kind: "Install"},
	{Group: "metal.acme.example", Kind: "Image"},
	{Group: "metal.acme.example", Kind: "BootImage"},
	{Group: "metal.acme.example", Kind: "Range"},
	{Group: "acme.example", Kind: "HostedPlane"},
	{Group: "acme.example", Kind: "Delivery"},
	{Group: "acme.example", Kind: "Vault"},
}

// TestAcme installs the provider once for all of these, and removes it before any other test runs.
func TestAcme(t *testing.T) {
	installAcme(t)
	for name, test := range map[string]func(*testing.T){
		"unprofiled/a Cluster arrives whole":            unprofiledClusterArrivesWhole,
		"unprofiled/a wave brings and names the same":   unprofiledWave,
		"unprofiled/a backup has the same":              unprofiledBackup,
		"unprofiled/what a claim names is a pool":       unprofiledPool,
		"unprofiled/strict refuses each warning":        strictRefusesEachWarning,
		"unprofiled/a class needs its extension":        classNeedsItsExtension,
		"unprofiled/the unreadable blocks only its use": unreadableBlocksOnlyItsUsers,
		"profiled/the record keeps the profile":         profiledStepByStep,
		"profiled/a rollback leaves no trace":           profiledRollback,
		"profiled/in a wave":                            profiledWave,
		"profiled/through a backup":                     profiledBackup,
		"profiled/refusals":                             profiledRefusals,
	} {
		t.Run(name, test)
	}
}

func installAcme(t *testing.T) {
	var crds []*lab.Object
	for _, crd := range acmeCRDs {
		parsed, err := lab.Parse(crd.Manifest())
		lab.Must(t, err)
		crds = append(crds, parsed...)
	}
	for _, side := range []*lab.Side{rig.Source, rig.Target} {
		lab.Must(t, side.Install(t.Context(), crds...))
		everywhere := lab.Space{T: t, Side: side}
		t.Cleanup(func() {
			// A CRD that still has objects takes seconds to go.
			for _, crd := range acmeCRDs {
				for _, o := range everywhere.List(crd.Kind, "") {
					everywhere.In(o.GetNamespace()).Remove(crd.Kind, o.GetName())
				}
			}
			everywhere.Each(len(crds), func(i int) { everywhere.Remove("CustomResourceDefinition", crds[i].GetName()) })
		})
	}
}

// acmeSnapshot is a namespace's objects, with the provider's.
func acmeSnapshot(space lab.Space) lab.Snapshot {
	var kinds []string
	for _, crd := range acmeCRDs {
		if !crd.ClusterScoped {
			kinds = append(kinds, crd.Kind)
		}
	}
	return space.Snapshot(kinds...)
}

// mention is how pivot's output names the object Kind/name of the case's namespace.
func mention(c *lab.Case, name string) string {
	return strings.Replace(name, "/", " "+c.Namespace+"/", 1)
}

func expectNamed(c *lab.Case, where, text string, names ...string) {
	c.T.Helper()
	for _, name := range names {
		if !strings.Contains(text, mention(c, name)) {
			c.T.Errorf("%s is not named in %s:\n%s", name, where, text)
		}
	}
}

func expectNames(t *testing.T, what string, got lab.Snapshot, want ...string) {
	t.Helper()
	slices.Sort(want)
	expectEqual(t, what, fmt.Sprint(got.Names()), fmt.Sprint(want))
}

// writeLog keeps the order of the writes that pass a proxy, each as "side METHOD resource/name".
type writeLog struct {
	mutex  sync.Mutex
	writes []string
}

// add notes a creation under each of the names that it has, since its path has none.
func (l *writeLog) add(call *lab.Call, names ...string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, name := range names {
		if call.IsWrite() && (call.Name == name || (call.Name == "" && call.Sends(`"metadata":{"name":"`+name+`"`))) {
			l.writes = append(l.writes, fmt.Sprintf("%s %s %s/%s", call.Side, call.Method, call.Resource, name))
		}
	}
}

func (l *writeLog) expectOrder(t *testing.T, request string, objects ...string) {
	t.Helper()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	last := -1
	for _, name := range objects {
		at := slices.Index(l.writes, request+" "+name)
		if at <= last {
			t.Errorf("%s did not come in the order %v:\n%s", request, objects, strings.Join(l.writes, "\n"))
			return
		}
		last = at
	}
}

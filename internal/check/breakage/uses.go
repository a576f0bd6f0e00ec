package breakage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/report"
	"github.com/capi-pivot/capi-pivot/internal/selection"
	"github.com/capi-pivot/capi-pivot/internal/side/gitops"
)

var (
	drainRule   = schema.GroupKind{Group: object.Cluster.Group, Kind: "MachineDrainRule"}
	certificate = schema.GroupKind{Group: "cert-manager.io", Kind: "Certificate"}
)

// Departure is what a move takes from the source.
type Departure struct {
	References *selection.References
	// Leaving are the objects that leave, or that nothing on the source keeps up afterwards, each with its Cluster or the zero key.
	Leaving map[object.Key]object.Key
	// Taken reports whether the target gets an object, so that it goes on working there.
	Taken func(object.Key) bool
}

// Of is the Departure of a selection.
func Of(plan *selection.Plan) Departure {
	d := Departure{References: plan.References, Leaving: map[object.Key]object.Key{}, Taken: func(key object.Key) bool { return plan.Items[key] != nil }}
	for key, item := range plan.Items {
		if item.Leaves() || key.IsCertificateOf(item.Cluster) {
			d.Leaving[key] = item.Cluster
		}
	}
	return d
}

// OfClusters is the Departure of some of a fleet's Clusters. It knows nothing of what they share.
func OfClusters(fleet *selection.Fleet, leaves func(cluster object.Key) bool) Departure {
	d := Departure{References: fleet.References, Leaving: map[object.Key]object.Key{}}
	for _, group := range fleet.Groups {
		for _, cluster := range group.Clusters {
			if key := cluster.Key(); leaves(key) {
				d.Leaving[key] = key
				for _, member := range fleet.Members[key] {
					d.Leaving[member.Key()] = key
				}
			}
		}
	}
	d.Taken = func(key object.Key) bool {
		_, leaves := d.Leaving[key]
		return leaves || key.Group == object.AddonsGroup
	}
	return d
}

// search is a Departure, indexed.
type search struct {
	Departure
	clusters []*object.Object
	machines map[object.Key][]*object.Object
	uids     sets.Set[types.UID]
}

// Breaks names each object that stays and uses something that leaves.
func (d Departure) Breaks(candidates Candidates) (breaks []report.Break) {
	s, objects := search{Departure: d, machines: map[object.Key][]*object.Object{}, uids: sets.New[types.UID]()}, d.References.Objects
	for key, cluster := range d.Leaving {
		if o := objects[key]; o != nil {
			s.uids.Insert(o.Meta.UID)
			if key.Is(object.Cluster) {
				s.clusters = append(s.clusters, o)
			} else if key.Is(object.Machine) {
				s.machines[cluster] = append(s.machines[cluster], o)
			}
		}
	}
	users := slices.Clone(candidates.Objects)
	for key, o := range objects {
		// What belongs to another Cluster is the selection's business: it keeps whatever that needs.
		if o.Body != nil && !key.IsData() && !key.Is(object.Cluster) && len(o.Meta.OwnerReferences) == 0 {
			users = append(users, o)
		}
	}
	for _, user := range users {
		if !d.Taken(user.Key()) && !s.goesWithOwners(user) {
			breaks = append(breaks, s.breaksOf(user)...)
		}
	}
	slices.SortStableFunc(breaks, report.Break.Compare)
	return slices.CompactFunc(breaks, func(a, b report.Break) bool { return a.Compare(b) == 0 })
}

func (s search) goesWithOwners(o *object.Object) bool {
	for _, owner := range o.Meta.OwnerReferences {
		if !s.uids.Has(owner.UID) {
			return false
		}
	}
	return len(o.Meta.OwnerReferences) > 0
}

func (s search) breaksOf(user *object.Object) (breaks []report.Break) {
	add := func(used object.Key, cause, remedy string) {
		breaks = append(breaks, report.Break{Object: user.Key(), Uses: used, Cluster: s.Leaving[used], Cause: cause, Remedy: remedy})
	}
	for _, use := range s.References.Uses(user) {
		if cluster, leaves := s.Leaving[use.Key]; leaves {
			cause, remedy := explain(user, use, cluster)
			add(use.Key, cause, remedy)
		}
	}
	discovers := discoveryOf(user)
	for _, cluster := range s.clusters {
		switch key := cluster.Key(); {
		case user.Is(object.Secret) && releaseIn(user) != "":
			if releaseIn(user) == gitops.HelmReleaseOf(cluster) {
				add(key, fmt.Sprintf("it is the Helm release of %s, which Helm cannot upgrade on the target without it", key), bringAlong(user))
			}
		case user.Is(object.Secret):
			if registers(user, cluster) {
				add(key, fmt.Sprintf("it registers %s with Argo CD, and nothing here will renew its credential", key),
					"register the Cluster from the target, and delete this Secret once no Application here deploys to it")
			}
		case user.Is(drainRule):
			if s.drains(user, cluster) {
				add(key, fmt.Sprintf("it selects the Machines of %s, which the target would drain without it", key), bringAlong(user))
			}
		case slices.ContainsFunc(breaks, func(known report.Break) bool { return known.Cluster == key }):
		case isRanchersRecord(user, key):
			add(key, fmt.Sprintf("it is Rancher's record of %s, with its projects and members", key), "import the Cluster into a Rancher on the target, and grant access there anew")
		case user.Meta.Namespace == "" && user.ClusterName() == key.Name:
			add(key, fmt.Sprintf("it has the name of %s", key), bringAlong(user))
		case discovers != nil && discovers(cluster):
			add(key, fmt.Sprintf("it scales %s, and will no longer find its MachineDeployments", key), "run the autoscaler against the target, and stop this one first")
		case selection.SelectsCluster(user, cluster):
			add(key, fmt.Sprintf("it selects %s (spec.clusterSelector)", key), bringAlong(user))
		case user.Meta.Namespace == key.Namespace && cmp.Or(user.Text("spec", "clusterName"), user.Text("spec", "clusterRef", "name")) == key.Name:
			add(key, fmt.Sprintf("it names %s", key), bringAlong(user))
		}
	}
	return breaks
}

func explain(user *object.Object, use selection.Use, cluster object.Key) (cause, remedy string) {
	cause = fmt.Sprintf("it uses %s (%s)", use.Key, use.Path)
	switch key := user.Key(); {
	case key.Is(certificate) && use.Path == "spec.secretName":
		return fmt.Sprintf("it issues %s, so cert-manager may issue another one here, and nothing renews the target's", use.Key),
			"create the Certificate and its issuer on the target once the Secret is there, and delete this one"
	case use.Key.IsCertificateOf(cluster) && strings.HasSuffix(key.Group, "toolkit.fluxcd.io"):
		return cause, "suspend it, create it on the target, and delete this one while it is suspended, so that Flux uninstalls nothing"
	case slices.Contains(builtIn, key.GroupKind()):
		return cause, "deploy it on the target, and stop this one"
	}
	return cause, bringAlong(user)
}

func bringAlong(user *object.Object) string {
	kind := user.Kind.GroupKind().String()
	return fmt.Sprintf("create it on the target, or bring it along with --include %s/%s", kind, user.Key().Path())
}

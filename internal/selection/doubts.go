package selection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-pivot/capi-pivot/internal/object"
	"github.com/capi-pivot/capi-pivot/internal/selection/profile"
)

// RuleStrict is the rule under which a doubt refuses a move, unless --strict=false makes a warning of it.
const RuleStrict = "strict"

// maxObjectsRead is the number of objects of another team's kind up to which they are read, to see what they point at.
const maxObjectsRead = 500

func (s *selector) warnf(format string, args ...any) {
	s.plan.Warnings = append(s.plan.Warnings, fmt.Sprintf(format, args...))
}

// doubt notes a sign that a Cluster may not arrive whole. statement continues the subject's sentence.
func (s *selector) doubt(subject object.Key, statement, remedy string) {
	switch {
	case s.scope.Committed:
	case s.scope.Strict && len(s.scope.Listed) > 0: // An open move keeps the options that it began with.
		s.problem(RuleStrict, subject.String(), "it "+statement, "go on with --strict=false, or roll back and "+remedy)
	case s.scope.Strict:
		s.problem(RuleStrict, subject.String(), "it "+statement, remedy)
	default:
		s.warnf("%s %s; %s", subject, statement, remedy)
	}
}

// broken notes a fault that the source has already. The move makes it no worse.
func (s *selector) broken(subject object.Key, statement string) {
	if !s.scope.Committed {
		s.warnf("%s %s; create it, or take the reference out", subject, statement)
	}
}

// List names the first few objects.
func List(keys []object.Key) string { return object.JoinFirst(20, keys) }

func (s *selector) noteUnmet(from *object.Object, pointer reference, target *object.Object) {
	refers := fmt.Sprintf("refers in %s to %s, ", pointer.path, pointer.to)
	switch {
	case s.scope.Fixed && s.scope.Listed[pointer.to] != Listed{}: // The move itself has deleted it.
	case target != nil && s.scope.Excludes(pointer.to): // The target then has to have its own.
	case target != nil && s.isCommon(target):
		if !pointer.selected {
			s.doubt(from.Key(), refers+"which cannot be on both sides, and stays", "move it with --include")
		}
	case target != nil:
		s.doubt(from.Key(), refers+"which belongs to a Cluster that stays", "select that Cluster too")
	case !s.covers(pointer.to) && !s.Absent.Has(pointer.to):
		s.unseen.Objects.Insert(pointer.to)
	case pointer.optional && s.Unreadable.Has(pointer.to.GroupKind()):
		s.doubt(from.Key(), "may refer in "+pointer.path+" to "+pointer.to.String()+", which the source's user may not list", "grant it; docs/permissions.md has the roles")
	case pointer.optional:
	case s.Unreadable.Has(pointer.to.GroupKind()) && !s.scope.Abandon.Has(pointer.to.GroupKind()) && !s.scope.Excludes(pointer.to) && !s.scope.Committed:
		s.problem("permission", from.Key().String(), "it "+refers+"which the source's user may not list", "grant it; docs/permissions.md has the roles")
	default:
		if item := s.plan.Items[from.Key()]; item != nil {
			item.Dangling = append(item.Dangling, pointer.to)
		}
		s.broken(from.Key(), refers+"which does not exist")
	}
}

// checkItems warns of what the profiles say, and doubts what no profile does.
func (s *selector) checkItems() {
	named := sets.New[string]() // One object of a kind is enough to ask for its profile.
	for _, item := range s.plan.Sorted() {
		key, kind := item.Key(), item.Kind.GroupKind()
		if why := s.traits(item.Object).Warn.On(item.Object); why != "" && !s.scope.Committed {
			s.warnf("%s: %s", key, why)
		}
		if !s.Kinds[kind].Custom {
			continue
		}
		s.checkUnclearNames(item.Object)
		for _, pointer := range s.ties(item.Object) {
			if s.plan.Items[pointer.to] == nil && item.IsMember() && !s.scope.Excludes(pointer.to) {
				s.doubt(key, fmt.Sprintf("refers in %s to %s, which stays", pointer.path, pointer.to), "select its Cluster too")
			}
		}
		if sort := fmt.Sprint(kind, len(item.Meta.Finalizers) > 0); !named.Has(sort) && s.checkController(item) {
			named.Insert(sort)
		}
		if !s.scope.Fixed {
			s.checkWhatIsNew(item)
		}
	}
}

// checkController doubts an object whose controller may act on both sides, and reports whether it has. A finalizer shows
// that the controller owns something outside, and a Cluster's pause stops only its own members, in providers that heed it.
func (s *selector) checkController(item *Item) bool {
	key, kind := item.Key(), item.Kind.GroupKind()
	heedsCluster := profile.IsClusterAPIs(kind.Group) || item.Condition(clusterv1.PausedCondition).Present
	if s.profiles.Knows(kind) || !item.Pause.IsZero() || (heedsCluster && (item.IsMember() || key.IsInert())) || s.scope.Committed {
		return false
	}
	remedy := fmt.Sprintf("say what stops it, or that nothing need, with --profile-yaml '{format: 1, name: mine, kinds: {%s: {pause: {annotation: NAME}}}}' or {pause: none}", kind)
	switch {
	case len(item.Meta.Finalizers) > 0 && !s.scope.OnlyCopies:
		s.doubt(key, "has the finalizer "+item.Meta.Finalizers[0]+", and would be on both sides with nothing known to stop its controller", remedy)
	case !heedsCluster && (len(item.Meta.Finalizers) > 0 || item.CarriedStatus(nil) != nil):
		s.warnf("%s has a controller that the pause may not stop; %s", key, remedy)
	default:
		return false
	}
	return true
}

func (s *selector) checkUnclearNames(o *object.Object) {
	for _, path := range s.pointersOf(o).dangling {
		s.broken(o.Key(), "refers in "+path+" to an object that does not exist")
	}
	for _, name := range slices.Concat(s.pointersOf(o).unclear, s.namesakes(o)) {
		staying := slices.DeleteFunc(slices.Clone(name.candidates), func(key object.Key) bool {
			return s.plan.Items[key] != nil || s.scope.Excludes(key) || !s.isCommon(s.Objects[key])
		})
		for _, key := range staying {
			s.leave(s.Objects[key], o.Key().String()+" has its name in "+name.path+", but may mean something else")
		}
		if len(staying) > 0 && !name.farFetched && !slices.ContainsFunc(name.candidates, s.scope.Includes) {
			s.doubt(o.Key(), "has a name in "+name.path+" that could mean "+List(name.candidates),
				"bring the right one with --include, leave them all with --exclude, or give the field's kind in a profile")
		}
	}
}

// checkWhatIsNew warns where a controller goes by an object's UID or its age, which no copy keeps.
func (s *selector) checkWhatIsNew(item *Item) {
	if item.Is(object.Cluster) {
		s.checkClusterUID(item.Object)
	}
	order := cmp.Or(item.Text("spec", "deletion", "order"), item.Text("spec", "deletePolicy"))
	if item.Is(object.MachineSet) && (order == "Oldest" || order == "Newest") && len(s.dependents[item.Meta.UID]) > 0 {
		s.warnf("%s deletes the %s Machine first, and on the target all are equally old; choose one with the annotation %s",
			item.Key(), strings.ToLower(order), clusterv1.DeleteMachineAnnotation)
	}
}

// checkClusterUID looks for the Cluster's UID in its infrastructure and control plane, as in cloud tags.
func (s *selector) checkClusterUID(cluster *object.Object) {
	for _, pointer := range s.references(cluster) {
		if item := s.plan.Items[pointer.to]; item != nil && item.Cluster == cluster.Key() {
			eachMention(item.Object, func(m mention) {
				if strings.Contains(m.name, string(cluster.Meta.UID)) && m.field != "uid" {
					s.warnf("%s has the UID of %s in %s; a move changes the UID, and leaves that field as it is", pointer.to, cluster.Key(), m.path())
				}
			})
		}
	}
}

// checkRelated names the objects that stay although they seem to belong to a selected Cluster.
func (s *selector) checkRelated() {
	counts := map[schema.GroupKind]int{}
	isUnread := func(o *object.Object) bool {
		return o.Body == nil && !s.scope.Fixed && s.factsOf(o.Kind.GroupKind()).Custom
	}
	for _, o := range s.sorted {
		if isUnread(o) {
			counts[o.Kind.GroupKind()]++
		}
	}
	for _, o := range s.sorted {
		kind := o.Kind.GroupKind()
		if s.taken(o) || s.left.Has(o.Key()) || s.scope.Excludes(o.Key()) || s.scope.Abandon.Has(kind) || !s.covers(o.Key()) {
			continue
		}
		if isUnread(o) && s.isLocal(o) && counts[kind] <= maxObjectsRead {
			s.unseen.Whole.Insert(kind)
		}
		if s.isCommon(o) {
			s.checkCommon(o)
		} else if s.scope.Fixed || s.scope.OnlyCopies {
			continue
		} else if pointer := s.pointerToLeaving(o); pointer != nil {
			s.doubt(o.Key(), fmt.Sprintf("stays, and refers in %s to %s, which leaves", pointer.path, pointer.to), "select its Cluster too")
		}
	}
}

func (s *selector) checkCommon(o *object.Object) {
	remedy := "bring it along with --include, or leave it knowingly with --exclude"
	if o.Is(volumeClaim) {
		remedy = "its data cannot move, so make sure that the Cluster does not need it"
	}
	why, isOnlyAUser, isKnown := "", false, false
	if o.ClusterName() != "" && s.plan.Items[clusterNamedBy(o)] != nil {
		why = "carries the name of Cluster " + o.ClusterName() + ", but nothing that moves owns it or refers to it"
	} else if pointer := s.pointerToLeaving(o); pointer != nil {
		why, isOnlyAUser = fmt.Sprintf("refers in %s to %s, which leaves", pointer.path, pointer.to), true
	} else if cluster := s.namedAfter(o); o.Is(object.Secret) && cluster != nil && s.taken(cluster) && o.ClusterName() == "" && !s.neededByRemaining.Has(o) {
		why = "is named after Cluster " + cluster.Meta.Name + ", but nothing that moves is known to need it"
		isKnown = !s.lacksProfile(cluster) // A profile lists the Secrets that its control plane finds by name.
	}
	switch skipped := s.whySkipped(o); {
	case why == "":
	case skipped != "":
		s.skip(o, skipped)
	case isOnlyAUser && s.scope.OnlyCopies:
		s.leave(o, why)
		s.warnf("%s refers to an object that is copied, and is not copied itself; %s", o.Key(), remedy)
	default:
		s.leave(o, why)
		if !isKnown && !s.followsItsOwner(o) {
			s.doubt(o.Key(), "stays on the source, and "+why, remedy)
		}
	}
}

// followsItsOwner reports whether an object has its Cluster's name from a controlling owner that stays, as a Deployment's Pods do. That owner is the one to ask about.
func (s *selector) followsItsOwner(o *object.Object) bool {
	reference := metav1.GetControllerOfNoCopy(&o.Meta)
	if reference == nil || o.ClusterName() == "" {
		return false
	}
	owner := s.byUID[reference.UID]
	return owner != nil && owner != o && !s.taken(owner) && s.isCommon(owner) && owner.ClusterName() == o.ClusterName()
}

func (s *selector) pointerToLeaving(o *object.Object) *reference {
	for _, pointer := range slices.Concat(s.references(o), s.ties(o)) {
		if item := s.plan.Items[pointer.to]; item != nil && item.IsMember() && !pointer.selected {
			return &pointer
		}
	}
	return nil
}

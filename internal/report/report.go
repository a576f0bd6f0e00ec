// Package report collects what a command did, with an outcome per object, and prints it for people or programs.
//
// The JSON form of Report is public: fields may be added, but none is renamed or given another meaning.
package report

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/capi-pivot/capi-pivot/internal/fault"
	"github.com/capi-pivot/capi-pivot/internal/object"
)

// Format is the version of the JSON report.
const Format = 1

// Adopted is the fate shown for an object that the target already had.
const Adopted object.Fate = "adopted"

// Summary is the part of a report that stays small, and so fits an engine's result.
type Summary struct {
	Format   int    `json:"format"`
	Command  string `json:"command"`
	Move     string `json:"move,omitempty"`
	Phase    string `json:"phase,omitempty"`
	ExitCode int    `json:"exitCode"`
	// Message says what was achieved, or why not.
	Message string `json:"message,omitempty"`
	// Next says how to finish or undo the move.
	Next          string  `json:"next,omitempty"`
	ClusterCount  int     `json:"clusterCount"`
	ObjectCount   int     `json:"objectCount"`
	PausedSeconds float64 `json:"pausedSeconds,omitempty"`
}

// Report is the result of one command.
type Report struct {
	Summary
	Origin
	Attempt string `json:"attempt,omitempty"`
	// Backup is the place that a backup was written to, or its address if it was read from object storage.
	Backup  string         `json:"backup,omitempty"`
	Backups []StoredBackup `json:"backups,omitempty"`
	// BackupPlain says that the backup which was written or read is not encrypted.
	BackupPlain bool `json:"backupPlain,omitempty"`
	// BackupTime is when the backup that was read had been made.
	BackupTime   time.Time       `json:"backupTime,omitzero"`
	DryRun       bool            `json:"dryRun,omitempty"`
	Clusters     []string        `json:"clusters,omitempty"`
	Kinds        []KindCount     `json:"kinds,omitempty"`
	Steps        []StepTime      `json:"steps,omitempty"`
	Objects      []Outcome       `json:"objects,omitempty"`
	Problems     []fault.Problem `json:"problems,omitempty"`
	Warnings     []string        `json:"warnings,omitempty"`
	Moves        []MoveStatus    `json:"moves,omitempty"`
	AtRest       []Rest          `json:"atRest,omitempty"`
	Changes      []Change        `json:"changes,omitempty"`
	Wave         *Wave           `json:"wave,omitempty"`
	ClusterUIDs  []ClusterUID    `json:"clusterUIDs,omitempty"`
	Profiles     []Profile       `json:"profiles,omitempty"`
	Fence        *Fence          `json:"fence,omitempty"`
	GitOps       []GitOps        `json:"gitOps,omitempty"`
	Breaks       []Break         `json:"breaks,omitempty"`
	Installation *Installation   `json:"installation,omitempty"`
	// Waves are those that `pivot status` has found.
	Waves  []WaveStatus `json:"waves,omitempty"`
	Paused []Paused     `json:"paused,omitempty"`
	// NamespaceObjects are what --with-namespace would have carried too.
	NamespaceObjects []object.Key `json:"namespaceObjects,omitempty"`
	Audit            *Audit       `json:"audit,omitempty"`
	// Verbose has a plan list the objects of each Cluster, however many Clusters there are.
	Verbose bool `json:"-"`

	mutex   sync.Mutex
	actions map[object.Key][]string
	warned  map[string]bool
}

// Outcome is one object's fate, the reason for it, and what this command did to the object.
type Outcome struct {
	object.Key
	Fate   object.Fate `json:"fate"`
	Reason string      `json:"reason,omitempty"`
	// Cluster is the Cluster that the object belongs to, and Via the object through which it was selected.
	Cluster object.Key `json:"cluster,omitzero"`
	Via     object.Key `json:"via,omitzero"`
	// AlsoServes are the remaining Clusters that do without this class or add-on while it is paused.
	AlsoServes []string `json:"alsoServes,omitempty"`
	Actions    []string `json:"actions,omitempty"`
}

// KindCount is how many objects of a kind have each fate.
type KindCount struct {
	Group   string `json:"group,omitempty"`
	Kind    string `json:"kind"`
	Moved   int    `json:"moved"`
	Shared  int    `json:"shared"`
	Adopted int    `json:"adopted"`
}

// StepTime is how long a step took.
type StepTime struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Rest is how long a Cluster took to be reconciled and provisioned after it was unpaused on the target.
type Rest struct {
	Cluster string  `json:"cluster"`
	Seconds float64 `json:"seconds"`
}

// ClusterUID is a Cluster's UID on the source and on the target. No move can keep it.
type ClusterUID struct {
	Cluster string    `json:"cluster"`
	Old     types.UID `json:"old"`
	New     types.UID `json:"new"`
}

// Profile is a provider profile as `pivot profiles` shows it.
type Profile struct {
	Name, Description string
	Kinds             int
	BuiltIn           bool
	// JSON is the whole profile.
	JSON []byte
}

// MarshalJSON returns the whole profile.
func (p Profile) MarshalJSON() ([]byte, error) { return p.JSON, nil }

// Change is one Cluster's rebase, as a unified diff and as a merge patch in YAML.
type Change struct {
	Cluster string `json:"cluster"`
	Diff    string `json:"diff"`
	Patch   string `json:"patch"`
}

// New starts a command's report.
func New(command string) *Report {
	return &Report{Summary: Summary{Format: Format, Command: command}, actions: map[object.Key][]string{}, warned: map[string]bool{}}
}

// Seconds rounds a duration for a report.
func Seconds(duration time.Duration) float64 { return float64(duration.Milliseconds()) / 1000 }

// Did notes something that was done to an object. It is safe for concurrent use.
func (r *Report) Did(key object.Key, action string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.Contains(r.actions[key], action) {
		r.actions[key] = append(r.actions[key], action)
	}
}

// Forget drops the actions and warnings so far, for a command that runs for good. It is safe for concurrent use.
func (r *Report) Forget() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	clear(r.actions)
	clear(r.warned)
}

// NoteUIDs adds Clusters' UIDs. It is safe for concurrent use.
func (r *Report) NoteUIDs(uids ...ClusterUID) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.ClusterUIDs = append(r.ClusterUIDs, uids...)
	slices.SortFunc(r.ClusterUIDs, func(a, b ClusterUID) int { return cmp.Compare(a.Cluster, b.Cluster) })
}

// Warn notes a warning, once however often it is given. It is safe for concurrent use.
func (r *Report) Warn(text string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.warned[text] = true
}

// Warned returns the warnings so far, in order. It is safe for concurrent use.
func (r *Report) Warned() []string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Sorted(maps.Keys(r.warned))
}

// Close completes the report with the command's error, if any.
func (r *Report) Close(err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.ExitCode, r.Problems, r.Warnings = fault.Code(err), fault.Problems(err), slices.Sorted(maps.Keys(r.warned))
	if r.Audit != nil && err != nil {
		r.Problems = r.Audit.Findings
	}
	if err != nil {
		r.Message = err.Error()
	}
	slices.SortFunc(r.Objects, func(a, b Outcome) int { return a.Compare(b.Key) })
	counts := map[object.Key]*KindCount{}
	for i, outcome := range r.Objects {
		r.Objects[i].Actions = r.actions[outcome.Key]
		if outcome.Fate == object.Left {
			continue
		}
		if r.Wave == nil { // A wave counts what has moved.
			r.ObjectCount++
		}
		if r.Wave == nil && outcome.Is(object.Cluster) {
			r.Clusters = append(r.Clusters, outcome.Path())
		}
		kind := object.KeyOf(outcome.GroupKind(), "", "")
		counts[kind] = cmp.Or(counts[kind], &KindCount{Group: kind.Group, Kind: kind.Kind})
		counts[kind].add(outcome.Fate)
	}
	if r.Audit != nil {
		r.Clusters = r.Audit.Clusters
	}
	r.ClusterCount = len(r.Clusters)
	for _, kind := range object.SortedKeys(counts) {
		r.Kinds = append(r.Kinds, *counts[kind])
	}
}

func (c *KindCount) add(fate object.Fate) {
	switch fate {
	case Adopted:
		c.Adopted++
	case object.Shared:
		c.Shared++
	default:
		c.Moved++
	}
}

package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capi-pivot/capi-pivot/internal/object"
)

// situation is a verified move of the model's fleet: both sides are paused, and every copy is ours and equal.
type situation struct {
	Reading
	state    State
	accepted Risks
}

type change func(*situation)

func in(phase Phase) change { return func(s *situation) { s.state.Phase = phase } }

func original(o int, verdict Verdict) change {
	return func(s *situation) { s.Pairs[o].Original.Verdict = verdict }
}

// counterpart also makes the pair unequal, as a comparison would.
func counterpart(o int, verdict Verdict) change {
	return func(s *situation) {
		s.Pairs[o].Copy = Counterpart{Verdict: verdict, Awake: verdict == Stranger && s.Pairs[o].Exclusive}
		if s.Pairs[o].Original.Verdict.Exists() {
			s.Pairs[o].Comparison = Tampered
		}
	}
}

func bNeedsNotes(s *situation) { s.Pairs[notes].NeededBy = []object.Key{fleet[clusterB].Key} }

func consumed(s *situation) { s.Pairs[host].Cluster = keyOfA }

func compared(o int, comparison Comparison) change {
	return func(s *situation) { s.Pairs[o].Comparison = comparison }
}

func live(unit, changed int) change {
	return func(s *situation) {
		s.Pairs[unit].Copy.WasLive, s.Pairs[unit].Copy.Awake = true, true
		s.Pairs[changed].Copy.Diverged, s.Pairs[changed].Comparison = true, Tampered
	}
}

func allow(risk Risk, o int) change { return func(s *situation) { s.accepted.Add(risk, fleet[o].Key) } }

func deleted(objects ...int) change {
	return func(s *situation) {
		for _, o := range objects {
			s.Pairs[o].Original = Original{Verdict: Missing}
		}
	}
}

func released(s *situation) {
	s.state.Phase = Released
	deleted(clusterA, notes, class, clusterB, host)(s)
}

func doubt(guard string) change {
	return func(s *situation) { s.Doubts = append(s.Doubts, Doubt(guard, keyOfA, keyOfA, "")) }
}

func restless(s *situation) { s.Restless = true }
func refused(s *situation)  { s.Refused = true }
func cleared(s *situation)  { s.Cleared, s.state.Phase = true, RollingBack }
func taken(s *situation)    { s.state.Phase, s.state.Taken = Committed, true }
func sourceLost(s *situation) {
	s.HasSource = false
	for o := range s.Pairs {
		s.Pairs[o].Original = Original{}
	}
}
func restore(s *situation) { sourceLost(s); s.IsRestore = true }

// describe words a plan. It leaves out the saves that change no phase, and the keys of an action on every object.
func describe(p Plan) string {
	var parts []string
	for _, action := range p.Actions {
		text := cmp.Or(string(action.Event), string(action.Verb))
		for _, key := range action.Keys {
			if len(action.Keys) < len(fleet) {
				text += " " + key.Name
			}
		}
		if action.Event != Update && action.Event != StartCopying && action.Verb != Fence {
			parts = append(parts, text)
		}
	}
	for _, o := range p.HeldBack {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("STOP %s %s/%s", o.Guard, o.Unit.Name, o.Object.Name)))
	}
	return strings.Join(parts, ", ")
}

type decisions map[string]struct {
	changes []change
	want    string
}

func (table decisions) run(t *testing.T, goal Goal) {
	t.Parallel()
	for name, test := range table {
		s := &situation{state: State{Phase: Verified, Mirrored: true}, accepted: Risks{}}
		s.Reading = Reading{Pairs: slices.Clone(fleet[:]), HasSource: true, HasTarget: true, Listed: true}
		for o, p := range s.Pairs {
			s.Pairs[o].Original, s.Pairs[o].Copy = Original{Verdict: Present, WouldWake: p.Exclusive}, Counterpart{Verdict: Present, Ours: true, Held: o != notes}
		}
		for _, apply := range test.changes {
			apply(s)
		}
		if got := describe(Decide(goal, s.state, s.Reading, s.accepted)); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

const again, commits = "create, set owners, set fields", "prepare, release commits"

func TestDecide_Pause(t *testing.T) {
	unheld := func(objects ...int) change {
		return func(s *situation) {
			for _, o := range objects {
				s.Pairs[o].Original.NeedsHold, s.Pairs[o].Original.HeldLast = true, o == host
			}
		}
	}
	busy, early := func(s *situation) { s.Pairs[clusterA].Original.Busy = true }, func(s *situation) { s.Listed, s.state = false, State{Phase: Pausing} }
	decisions{
		"hosts wait for the others":       {[]change{early, unheld(clusterA, host)}, "hold a"},
		"and for their controllers":       {[]change{early, unheld(host), busy}, "await the pause a"},
		"and for those without a sign":    {[]change{early, unheld(host), func(s *situation) { s.Unsettled = true }}, "settle"},
		"and come last":                   {[]change{early, unheld(host)}, "hold spare"},
		"all keeps still":                 {[]change{early}, "pause"},
		"a rule refuses":                  {[]change{early, refused}, "STOP rules /"},
		"a controller deletes something":  {[]change{early, deleted(notes)}, "pause"},
		"nothing stands in for a Cluster": {[]change{early, deleted(clusterA), allow(LostOriginal, clusterA)}, "STOP lost-original a/a"},
	}.run(t, ToPause)
}

func TestDecide_Commit(t *testing.T) {
	decisions{
		"all is equal":              {nil, "pass, " + commits},
		"an original has changed":   {[]change{compared(notes, Stale)}, "mend, " + again},
		"it keeps changing":         {[]change{compared(notes, Stale), restless}, "STOP differs a/notes"},
		"a copy has changed":        {[]change{compared(notes, Tampered)}, "verify fails, STOP differs a/notes"},
		"a rule refuses":            {[]change{refused}, "verify fails, STOP rules /"},
		"any object is lost":        {[]change{deleted(notes)}, "STOP lost-original a/notes"},
		"a class is lost":           {[]change{deleted(class)}, "STOP lost-original standard/standard, STOP lost-original a/standard, STOP lost-original b/standard"},
		"a host is pruned":          {[]change{original(host, Terminating)}, "STOP lost-original spare/spare"},
		"its copy stands in":        {[]change{deleted(notes), allow(LostOriginal, notes)}, "pass a standard b spare, " + commits},
		"but for no other":          {[]change{deleted(notes, host), allow(LostOriginal, notes)}, "STOP lost-original spare/spare"},
		"it has no copy":            {[]change{deleted(notes), counterpart(notes, Missing), allow(LostOriginal, notes)}, "STOP last-copy a/notes"},
		"a live copy has changed":   {[]change{live(clusterA, notes)}, "STOP live-copy a/notes"},
		"a live host has changed":   {[]change{live(host, host)}, "STOP live-copy spare/spare"},
		"the live copies are kept":  {[]change{live(clusterA, notes), allow(LiveCopy, clusterA)}, "pass b spare, " + commits},
		"but not another Cluster's": {[]change{live(clusterB, clusterB), allow(LiveCopy, clusterA)}, "STOP live-copy b/b"},
		"nor a member that it only needs": {
			[]change{live(clusterB, notes), allow(LiveCopy, clusterB), bNeedsNotes}, "STOP live-copy a/notes",
		},
		"a namesake of a last copy": {[]change{deleted(clusterA), counterpart(clusterA, Stranger), allow(LostOriginal, clusterA)}, "STOP one-driver a/a"},
	}.run(t, ToRelease)
}

func TestDecide_Release(t *testing.T) {
	committed, clustersGone := in(Committed), deleted(clusterA, notes, clusterB)
	hasMore := func(o int) change { return func(s *situation) { s.Pairs[o].Original.HasMore = true } }
	retired := func(s *situation) { counterpart(notes, Missing)(s); s.Pairs[notes].Copy.Retired = true }
	hasRun := func(s *situation) { s.Pairs[clusterA].Copy.WasLive = true }
	decisions{
		"members go first":              {[]change{committed}, "delete a notes b"},
		"then what is unused":           {[]change{committed, clustersGone}, "delete unused standard spare, await dependents, lift standard, release"},
		"a shared object stays":         {[]change{committed, clustersGone, deleted(host), func(s *situation) { s.Pairs[class].Shared = true }}, "await dependents, lift standard, release"},
		"so does a richer original":     {[]change{committed, clustersGone, deleted(host), hasMore(class)}, "await dependents, lift standard, release"},
		"a lost copy is made again":     {[]change{committed, counterpart(notes, Missing)}, again + ", STOP differs a/notes"},
		"and never given up":            {[]change{committed, counterpart(notes, Missing), restless, allow(LastCopy, notes)}, "delete b, STOP differs a/notes"},
		"a class holds all back":        {[]change{committed, compared(class, Tampered), restless}, "await dependents, STOP differs standard/standard, STOP differs a/standard, STOP differs b/standard"},
		"both sides have lost it":       {[]change{committed, deleted(notes), counterpart(notes, Missing)}, "delete b, STOP last-copy a/notes"},
		"it is given up":                {[]change{committed, deleted(notes), counterpart(notes, Missing), allow(LastCopy, notes)}, "delete a b"},
		"a namesake holds its unit":     {[]change{committed, counterpart(clusterA, Stranger), counterpart(notes, Missing), allow(LastCopy, notes)}, "delete b, STOP one-driver a/a"},
		"so does a host's":              {[]change{committed, counterpart(host, Stranger)}, "delete a notes b, STOP one-driver spare/spare"},
		"a live copy holds its unit":    {[]change{committed, live(clusterA, notes)}, "delete b, STOP live-copy a/notes"},
		"a failed unit stays":           {[]change{committed, func(s *situation) { s.Failed = sets.New(keyOfA) }}, "delete b"},
		"a takeover's copy is lost":     {[]change{taken, counterpart(notes, Missing)}, "delete b, STOP last-copy a/notes"},
		"or was never completed":        {[]change{taken, counterpart(notes, Unfinished)}, "delete b, STOP last-copy a/notes"},
		"its original has changed":      {[]change{taken, hasMore(notes)}, "delete b, STOP live-copy a/notes"},
		"a live Cluster has dropped it": {[]change{taken, deleted(notes), counterpart(notes, Missing)}, "delete a b"},
		"a live spare host":             {[]change{committed, live(host, host)}, "delete a notes b, STOP live-copy spare/spare"},
		"a live consumed host":          {[]change{committed, consumed, live(host, host)}, "delete b, STOP live-copy a/spare"},
		"which is kept":                 {[]change{committed, consumed, live(host, host), allow(LiveCopy, clusterA)}, "delete a notes b spare"},
		"a consumed host's namesake":    {[]change{committed, consumed, counterpart(host, Stranger)}, "delete b, STOP one-driver a/spare"},
		"a live Cluster's need": {
			[]change{committed, bNeedsNotes, live(clusterB, notes)}, "delete unused standard spare, await dependents, STOP live-copy a/notes, STOP live-copy b/notes",
		},
		"a takeover has lost a need": {
			[]change{taken, bNeedsNotes, counterpart(notes, Missing)}, "delete unused standard spare, await dependents, STOP last-copy a/notes, STOP last-copy b/notes",
		},
		"or a spare host": {
			[]change{taken, clustersGone, counterpart(host, Terminating)}, "delete unused standard, await dependents, STOP last-copy spare/spare",
		},
		"which is given up": {
			[]change{taken, clustersGone, counterpart(host, Missing), allow(LastCopy, host)}, "delete unused standard spare, await dependents, lift standard, release",
		},
		"a live Cluster has retired it":   {[]change{taken, retired, hasRun}, "delete a notes b"},
		"one that never woke cannot have": {[]change{taken, retired}, "delete b, STOP last-copy a/notes"},
		"nor one that has gone itself":    {[]change{taken, retired, counterpart(clusterA, Missing), hasRun}, "delete b, STOP last-copy a/a, STOP last-copy a/notes"},
		"another Cluster needs the retired": {
			[]change{taken, retired, hasRun, bNeedsNotes}, "delete unused standard spare, await dependents, STOP last-copy b/notes",
		},
		"the originals are back": {[]change{in(Released)}, "originals are back"},
		"it is past that":        {[]change{released}, ""},
	}.run(t, ToRelease)
}

func TestDecide_Unpause(t *testing.T) {
	awake := func(s *situation) { s.Pairs[clusterA].Copy.Awake, s.Pairs[clusterA].Copy.Held = true, false }
	decisions{
		"all is whole":                      {[]change{released}, "wake, unpause"},
		"any object is lost":                {[]change{released, counterpart(notes, Missing)}, "wake standard b, STOP incomplete a/notes"},
		"a spare host is lost":              {[]change{released, counterpart(host, Missing)}, "wake a notes standard b, STOP incomplete spare/spare"},
		"it stays paused":                   {[]change{released, counterpart(notes, Missing), allow(StayPaused, clusterA)}, "wake standard b spare, hand over a, unpause"},
		"but no other Cluster":              {[]change{released, counterpart(clusterB, Terminating), allow(StayPaused, clusterA)}, "wake a notes standard, STOP incomplete b/b"},
		"an awake Cluster drops it":         {[]change{released, awake, counterpart(notes, Missing)}, "wake, unpause"},
		"a Cluster has come back":           {[]change{released, original(clusterA, Stranger)}, "wake standard b, STOP one-driver a/a"},
		"a stray":                           {[]change{released, doubt(Stray)}, "wake standard b, STOP stray a/a"},
		"release is under way":              {[]change{in(Committed), deleted(clusterB, host)}, "wake standard b, STOP order a/a"},
		"release has not begun":             {[]change{in(Committed)}, "STOP order /"},
		"a takeover claims first":           {[]change{sourceLost, counterpart(notes, Missing)}, "unpause --source-lost"},
		"unless it would wake none":         {[]change{sourceLost, counterpart(clusterA, Missing), counterpart(clusterB, Missing)}, "STOP incomplete a/a, STOP incomplete b/b"},
		"a restore that can be mended":      {[]change{restore, counterpart(notes, Missing)}, "STOP incomplete a/notes"},
		"a restore with a second driver":    {[]change{restore, doubt(OneDriver), allow(OutdatedBackup, clusterA)}, "STOP one-driver a/a, STOP one-driver spare/spare"},
		"a restore that is partly outdated": {[]change{restore, doubt(OutdatedBackup)}, "unpause of a restore"},
		"it wakes the others":               {[]change{restore, in(Released), doubt(OutdatedBackup)}, "wake standard b, STOP outdated-backup a/a"},
		"or all":                            {[]change{restore, in(Released), doubt(OutdatedBackup), allow(OutdatedBackup, clusterA)}, "wake, unpause"},
	}.run(t, ToUnpause)
}

func TestDecide_RollBack(t *testing.T) {
	const begins = "rollback begins, delete a notes b"
	noMembers := func(s *situation) {
		for _, o := range []int{clusterA, notes, clusterB} {
			counterpart(o, Missing)(s)
		}
	}
	decisions{
		"members go first":                {nil, begins},
		"then what is unused":             {[]change{in(RollingBack), noMembers}, "delete unused standard spare, lift standard spare"},
		"then the source wakes":           {[]change{cleared}, "lift, rollback"},
		"without the target":              {[]change{in(RollingBack), func(s *situation) { s.HasTarget = false }}, "lift, rollback --target-lost"},
		"any last copy":                   {[]change{deleted(notes)}, "STOP last-copy a/notes, STOP incomplete a/notes"},
		"it is given up":                  {[]change{deleted(notes), allow(LastCopy, notes)}, begins},
		"and its Cluster stays paused":    {[]change{cleared, deleted(notes), allow(LastCopy, notes)}, "hand over a notes, lift standard b spare, rollback"},
		"no other is":                     {[]change{deleted(notes), original(host, Terminating), allow(LastCopy, notes)}, "STOP last-copy spare/spare, STOP incomplete spare/spare"},
		"staying paused gives up nothing": {[]change{deleted(notes), allow(StayPaused, clusterA)}, "STOP last-copy a/notes"},
		"another move is releasing it":    {[]change{original(host, Leaving)}, "STOP last-copy spare/spare"},
		"it has gone to a third cluster":  {[]change{func(s *situation) { s.Pairs[host].Original = Original{Verdict: Missing, MovedOn: true} }}, begins},
		"a live copy":                     {[]change{live(clusterA, notes)}, "STOP live-copy a/a"},
		"a host, long after a rollback":   {[]change{in(RolledBack), func(s *situation) { s.Listed = false }, deleted(notes, host)}, "STOP last-copy spare/spare"},
		"a member whose Cluster is gone": {
			[]change{in(RolledBack), func(s *situation) { s.Listed = false }, deleted(clusterA, notes), allow(LastCopy, clusterA)}, "STOP last-copy a/notes",
		},
		"a live namesake":              {[]change{counterpart(clusterA, Stranger)}, "STOP one-driver a/a"},
		"a live host that had to stay": {[]change{cleared, live(host, host), allow(LiveCopy, host)}, "STOP one-driver spare/spare"},
		"another move holds a copy":    {[]change{func(s *situation) { s.Pairs[clusterB].Copy.OtherHolder = "onward" }}, "STOP held b/b"},
		"a lost source is not read":    {[]change{sourceLost}, begins},
	}.run(t, ToRollBack)
}

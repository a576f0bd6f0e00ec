package journal

// # The commit
//
// The commit is the write that sets the phase to committed. It is a compare-and-swap: it fails if the record has changed since it was
// read. So if release and rollback run at the same moment, only one of them wins. When the source is lost, unpause --source-lost and a
// rollback race for the mirror in the same way.
//
// release writes three times:
//
//  1. To the mirror. From now on, a rollback that cannot see the source is refused.
//  2. To the record. This is the commit.
//  3. To the mirror again. From now on, a source that is restored to before the commit cannot undo it.
//
// # The Lease
//
// A Lease lets only one step work on a move at a time. Before each write, a step checks that its Lease cannot have run out.
//
// A request can still be on its way when the Lease passes to another process. An update or a delete carries the object's UID and
// resourceVersion, so the server rejects it if the object has changed meanwhile. A create has no such condition, and may land after a
// rollback. That is why rollback looks for stray copies every time that you run it.
//
// # When the records disagree
//
// The record on the source and its mirror on the target can differ, for example after one side's etcd was restored. Every command that is
// given both kubeconfigs reads both, and goes by the later one.
//
//   - No record, or one that is older than the mirror. It does: Takes the mirror's state and list of objects.
//   - An open record, and a mirror that is done. It does: Refuses a rollback. pivot move deletes the originals and leaves the live copies
//     alone.
//   - A record that is done, and an open mirror. It does: Wakes the copies again, if they are whole.
//   - An open mirror of an attempt that was given up. It does: Refuses a move to that target, until pivot rollback has cleared it.
//   - A record that is rolled back, and a mirror that was woken. It does: Exits 5: both sides drive the Clusters. pivot move --allow
//     live-copy keeps the target.
//   - No record and no mirror, but objects with the move's holds. It does: Rebuilds the record from the holds, with a warning.
//
// A rebuilt record has only the options of the command that rebuilt it, so give the move's options again. It cannot know what the target
// has lost meanwhile, and a spec.paused that was false comes back unset. If someone has replaced a member's copy on the target, it may
// take their object for its own, and overwrite it.

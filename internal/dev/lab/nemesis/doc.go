package nemesis

// # The nemesis
//
// The nemesis is a random test. A seed fixes its choices, but not the order of concurrent requests, so a failure prints its whole history.
// A seed runs five rounds on two class-based Clusters, each with an owned ConfigMap, a shared add-on, a consumed bare-metal host and a
// spare one.
//
//   - Commands: moves, steps and rollbacks; second moves, also at the same time and in the other direction; --source-lost and
//     --target-lost; backups, and restores onto either side; what the last stop has printed; and --allow last-copy that no stop has asked
//     for.
//     Every fourth seed is played a second time, with a standby: it begins with stage, and stages again now and then.
//   - Faults: it kills pivot, prunes, wipes, restores a side's keys in etcd, loses records, creates namesakes, and unpauses Clusters and
//     hosts. A backup itself is never killed or struck.
//   - The end: it runs what pivot prints until every move is closed, and removes a namesake from the target where the message says so.
//
// An observer in the proxy, which shares no code with pivot, judges each write:
//
//   - The last copy of any object is deleted. Unless: A stop has named that very object, and the command's --allow last-copy covers it. Or
//     a restore deletes what a restore has made. Or it is a staged copy, and its Cluster is whole without the original.
//   - A Cluster or host is woken while the other side drives it. Unless: A restore wakes it, and its side has no receipt of that Cluster's
//     move. A restored host is never blamed.
//   - A Cluster is woken without an object that it had at its pause, or in the backup. Unless: It was lost while no record had the list of
//     objects, and is neither the Cluster nor its CA.
//
// A command is not blamed for what only a lost side shows, nor a backup for the side that it is not given. A fault during a command is
// excused by when it landed, whether or not pivot has read since:
//
//   - A deletion. A fault is excused until pivot next: Puts a deletion mark on an object, or saves the record or the mirror.
//   - A wake. A fault is excused until pivot next: Deletes an object, or saves the record or the mirror.
//
// TestNemesis_CatchesAMoverWithoutAGuard tests the observer. With go build -overlay it builds pivot without one of three rows of the
// guards' table, or without the look after the deletion marks. In a scripted play, each such build must be caught, and the real one must
// not be blamed.

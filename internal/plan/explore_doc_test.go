package plan

// # The decision
//
// plan.Decide has no I/O. Tables give its answer in each kind of situation. A second test runs it on a model of the two servers, and
// visits every state that the model can reach. The whole fleet there is two Clusters, a class that both need, a ConfigMap and a spare
// host. The small one is a Cluster with its ConfigMap.
//
// A mover may crash between any two writes, or once lose its Lease while a write is on its way. A fault loses or restores a record or a
// whole side, deletes or changes an object, creates a namesake, unpauses a copy, or lets another move hold one.
//
//   - Fleet: Whole. Movers at a time: 1. Attempts: 1. Faults: 1.
//   - Fleet: Whole. Movers at a time: 2. Attempts: 1. Faults: 0.
//   - Fleet: Small. Movers at a time: 2. Attempts: 1. Faults: 1.
//   - Fleet: Small. Movers at a time: 2. Attempts: 2. Faults: 0.
//   - Fleet: Small. Movers at a time: 1. Attempts: 2. Faults: 1.
//   - Fleet: Small. Movers at a time: 1. Attempts: 1. Faults: 2.
//
// A move either pauses first, as its single steps do, or stages first.
// With a standby, which may be staged, switched over to, failed over to and dropped, a running controller may also delete the ConfigMap.
// Each of these is explored alone: the whole fleet, two movers, two attempts, and one fault both with and without the fence.
// The advice to give up a part of a standby is not followed.
//
// In every state, no write may break promises 2, 7, 9 to 11, 16 or 17, and following the printed advice must close the move. The test is
// also run without each guard in turn, and must then fail.
//
// It leaves out restores from a backup, and a fault between a reading and the writes that rest on it. --source-lost and --target-lost are
// not explored with two movers and a fault. Elsewhere they may break a promise after a fault, or when both are used. Loading the record,
// reading and writing are the model's own; the nemesis runs the real ones.

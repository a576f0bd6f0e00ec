package plan

// # What is protected
//
// Every object of a move is: a ConfigMap that a Cluster owns as much as its CA. The list is made when the pause is complete, and can only
// grow after that. Before then and after a rollback, controllers may replace objects, so of a running Cluster's members only its
// certificates and hosts count.
//
// A unit is what is paused, deleted and woken together: a Cluster with its members, or an object in no Cluster, such as a spare host or an
// add-on. A unit is whole on a side that has all its objects, and all that they cannot do without, such as a class or credentials.
//
// # An object that is deleted and created again
//
//   - Where: On the source, before the commit. A Secret, ConfigMap, identity or template: It counts as changed, like a rotated Secret. A
//     move copies the new content, and a rollback keeps it. Any other member of the Cluster: It counts as lost.
//   - Where: On the target, after release. A Secret, ConfigMap, identity or template: It counts as put back. Any other member of the
//     Cluster: It counts as put back if one of the other copies owns it, or if it is a paused host. Otherwise it counts as lost, like one
//     that a GitOps tool has made from its manifest.
//
// After release there is no original to compare with. So unpause warns of each object that was put back, and cannot check its content.
// After a takeover, the source still has the originals. If an object was replaced on the target by one with other content, or a host by
// one that is unpaused or has no status, pivot move keeps the original, and names the --allow that gives it up.
//
// A Cluster that is created again on the target counts as lost, even if it comes from a backup. Only a restore of etcd, which keeps its
// UID, puts it back. The exception is an equal, unpaused Cluster in the place of one that a takeover has woken.
//
// # What an option covers
//
// --allow RISK=OBJECT accepts a risk for one unit or one object, and messages print that form. Write the object as Kind/namespace/name or
// Kind/name. A Cluster's name alone does too.
//
//   - Given as: RISK=Cluster/fleet/a. lost-original, live-copy and last-copy cover: What the move's last stop named of that Cluster.
//     Before the first stop, all its objects. gitops, rollout, other-credentials, denied-delete and unready cover: That Cluster and its
//     members.
//   - Given as: RISK=Secret/fleet/x. lost-original, live-copy and last-copy cover: That object. gitops, rollout, other-credentials,
//     denied-delete and unready cover: That object.
//   - Given as: RISK. lost-original, live-copy and last-copy cover: What the move's last stop named, and so nothing before the first stop.
//     gitops, rollout, other-credentials, denied-delete and unready cover: The units that have the risk when the move or the wave begins,
//     or its plan is saved.
//
// So if another object is lost between the message and your command, the command stops again, and names that one. An engine's retry never
// accepts what its own run has just named. Without an object, stay-paused and outdated-backup cover all of that one command. The other
// risks take no object.
//
// The record keeps lost-original and live-copy for the objects that they were needed for. Give last-copy, stay-paused, outdated-backup and
// other-address to each command that needs them. An automatic rollback, in pivot move or in a workflow's exit handler, accepts no risk of
// a guard.
//
// --source-lost and --target-lost are risks too, because the command cannot read the lost side. rollback --source-lost deletes the copies
// without having seen the originals, and if the source never comes back, they were the last ones. If another management cluster now
// answers at the source's address, the command also asks for --allow last-copy.

package deletion

// # The order
//
//  1. Mark. Every object gets a deletion mark: its own paused annotation, and clusterctl's delete-for-move.
//  2. Look at the other side again. Suppose that two moves run in opposite directions, and each is about to delete its side's version of
//     one class. Both mark first and look second, so at least one sees the other's mark, and keeps its object.
//  3. Detach what stays. Objects that stay lose their references to owners that go, so that the garbage collector leaves them alone.
//  4. Delete from the bottom up. An object goes before its owners, and before the objects that it refers to. A Cluster's last three are
//     the control plane, the infrastructure and the Cluster itself, because providers' webhooks look those up while the others go.
//
// Classes and add-ons go in a later round, if no Cluster needs them by then.
//
// Each of these writes succeeds only if the object is still as pivot last saw it. If an original has changed, it is copied and compared
// again first. A copy that cannot be updated, such as an immutable Secret, is deleted and created anew.
//
// # Finalizers
//
// A DELETE of an object with a finalizer does not remove it. It sets deletionTimestamp, which tells the controller to clean up. So pivot
// removes the finalizers first, and then deletes the object on the condition that nothing has written to it since. The object is gone at
// once, and even a controller that ignores the pause never sees it being deleted.
//
// If a finalizer comes back eight times, pivot gives up on that Cluster, and names the field manager that puts it back. The other Clusters
// go on.
//
// A paused controller may put its own finalizer back, but not on an object that is being deleted. So a finalizer stays for the DELETE, and
// is removed afterwards, if both of these hold:
//
//   - Its controller is known to be stopped: it is one of Cluster API's own, has acknowledged the pause, or has stopsWhenPaused in its
//     profile.
//   - The finalizer is that controller's, which its name shows: cluster.cluster.x-k8s.io on a Cluster, or one that is named after a
//     provider's group.
//
// No pause stops a third party, such as Rancher Turtles, so its finalizer always goes first. The plan warns of one on Cluster API's own
// objects.
//
// After seven removals, the DELETE also comes first for the own finalizers of a kind with harmlessFinalizer, such as an in-cluster address
// pool. An object's only finalizer counts as its own, whatever its name, in these cases:
//
//   - The kind has harmlessFinalizer, and its controller is stopped or its group is not one of Cluster API's.
//   - Its provider is stopped, and the finalizer's field manager is the one that writes the status. The name manager is too common to show
//     that.
//
// # Dependents that appear late
//
// Suppose that something creates a Secret, owned by a Machine, just as release deletes that Machine. The garbage collector removes the
// Secret before any listing shows it.
//
// So release watches the source's metadata while it deletes. When the watch shows a new dependent, release reads that very version of it,
// which works even if it is gone by then, and copies it from memory. Before it ends, release waits until each watch has caught up. That
// takes a second if the kind is changing in other namespaces. It warns of a watch that has not caught up in 15 seconds.
//
// The record has the resource versions at the commit. If release is killed, the next one watches again from there. The server keeps those
// versions for some minutes. After that, release warns that a late dependent may be lost. unpause does not watch, so run release or move
// first.
//
// This has limits:
//
//   - It covers Secrets, ConfigMaps, Cluster API's groups, and each custom kind that the namespace has an object of.
//   - A late dependent of another built-in kind is not copied. It stays on the source without its owner, with a warning.
//
// # An object that comes back
//
// If something creates a new object under the name of a deleted original, that object is never copied: it would replace the real one on
// the target.
//
// After a kill, release cannot tell which Secrets it has deleted itself. It then keeps at least the copies of the certificates.

package survey

// # Reading a large namespace
//
// A move reads the source about five times, and a wave does so for each batch. In a namespace with thousands of objects, listing
// everything each time would be slow. pivot reads less in three ways:
//
//   - Every list is paged.
//   - Secrets and ConfigMaps are listed as metadata. Only the selected ones are fetched whole, and Argo CD's cluster Secrets for what
//     breaks. Other projects' kinds are listed whole only before the pause, and only up to 500 objects of a kind, to see whether any
//     points at what leaves.
//   - A kind with 100 objects or more is listed once in each process. After that, a watch keeps the list up to date in memory.
//
// Only the source is read like this. Copies are always read from the target's API server, and rollbacks and backups always list.
//
// # When a watch replaces a listing
//
// A watch can lag. So pivot uses the list in memory only if:
//
//   - the watch has delivered every version that this process has seen in any other reply; and
//   - the list has as many objects as the server counts at that moment.
//
// If the watch breaks, or does not catch up within two seconds, the kind is listed again.
//
// # Why a lagging watch cannot lose a change
//
// Those checks can still miss one thing: a change that someone else has just made to an existing object, which alters no count. So pivot
// never deletes an object only because the list in memory says that it may. The server has to confirm it.
//
// For example, someone labels a Machine just after release has compared it, and the watch has not delivered that yet.
//
//  1. release sets the Machine's deletion mark, on the condition that it still has the version that was compared.
//  2. The server rejects the write, because the version has changed.
//  3. release copies and compares the Machine again. The label arrives on the target.
//
// A shared object gets no mark at this point, so pivot fetches it from the server by name.
//
// The change may also be to an object that is not being deleted: it may have gained an owner or a reference that is about to go. For that,
// release waits after the marks until each watch has delivered them. A watch delivers changes in order, so it has then delivered
// everything earlier too. A watched kind that got no mark is listed again. If this reveals a new dependent, a new reference or an unpaused
// object, the deletion is called off and decided anew.

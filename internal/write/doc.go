package write

// # Holds
//
// A move has to know which pauses are its own, so that it lifts neither yours nor another move's. It uses Kubernetes' field ownership for
// that. A hold is an entry in an object's managedFields whose manager is capi-pivot/MOVE/ATTEMPT.
//
//   - On: A Cluster. The hold owns: spec.paused. Its purpose: Pauses the Cluster, and keeps a second move away from it.
//   - On: A kind that ignores its Cluster's pause: classes, add-ons and their releases, resource sets and their bindings, address pools,
//     health checks and bare-metal hosts. The hold owns: The paused annotation. Its purpose: Pauses that object.
//   - On: Any other shared or adopted object. The hold owns: Nothing. Its purpose: Keeps another move's rollback from deleting it.
//
// A pause is lifted only when its last owner lets go. If two moves share a class, it stays paused until both have ended. If you had paused
// a Cluster yourself, it arrives paused.
//
// On the target, a hold also says whether the move created the object. So a move that has lost both its record and its mirror can still
// tell which objects are its copies.
//
// Holds are written as conditional merge patches. Server-side apply would leave a trace: on an object without managedFields, it adds an
// entry of its own.
//
// # Waiting for controllers
//
// A step waits for a controller only if the objects on the source show that one runs. It watches the object that it is waiting for, and
// looks again when that changes.
//
//   - pause waits for each object's Paused condition, for the topology controller, and for providers to lift the annotation block-move. A
//     Machine's controller does not watch for its Cluster's pause, so each Machine gets a hold that owns nothing: that write makes the
//     controller look. Controllers of the v1beta1 contract mostly give no sign, so pivot waits a fixed time for them, --settle.
//   - copy creates a class unpaused, and waits until the target has reconciled it. Until then, Cluster API's webhooks would stall on a
//     Cluster of that class, and skip its variables.
//   - unpause wakes health checks last, once the target's controllers have reached the workload cluster. Any earlier, they could replace
//     healthy machines. It then waits until they have taken up each Cluster, infrastructure, control plane, Machine and MachinePool that
//     worked on the source, and reports how long that took. A status that has travelled is no evidence of that. A Machine that still says
//     that it is paused gets a write, as in pause.
//
// # What the API server forces
//
// Some of the design follows from how the API server behaves.
//
//   - Gives every field of a new object to its creator, but accepts a patch of managedFields alone. So pivot: Writes each copy twice, and
//     once more for its status. Until the last write, the manager capi-pivot/MOVE/ATTEMPT/copy shows that the move made it.
//   - Gives a field to whoever changes its value. So pivot: Needs two writes to restore spec.paused: false: one for the value, and one for
//     its owner.
//   - Names owner references by UID inside managedFields. So pivot: Rewrites those keys along with the references.
//   - Drops all of managedFields if one entry has an API version that it does not serve. So pivot: Moves such an entry to the version in
//     use, with a warning.
//   - Keeps ten Update entries, and merges the oldest beyond that. So pivot: Warns that pausing an object which has ten will merge two of
//     them.
//   - Lets controllers write status on both sides at any time. So pivot: Restores the managedFields entries for status, but does not
//     compare them.
//   - Fails a conditional DELETE if it has to remove the finalizer orphan or foregroundDeletion itself. So pivot: Always removes those two
//     first.
//   - Adds defaults, which look like tampering. So pivot: Accepts an added field only if a dry-run write of the original gets it too.

package transfer

// # Versions
//
// A write in an older API version drops the newer fields from the stored object, even if it only sets an annotation. So pivot reads and
// writes each kind in the source's storage version. If the CRD does not serve that, it takes the served version that has all fields, and
// refuses if there is none.
//
// If the target does not serve that version, the copy is made in one that both serve. The source converts each object, and pivot checks
// that every value is still there. Otherwise the move is refused, and names the field. A backup has only one version, which the target
// must serve.
//
// # A newer Cluster API
//
// Clusters move from Cluster API v1.10, which stores v1beta1, to a release that stores v1beta2 and still serves v1beta1. pivot writes
// v1beta1, and the target converts it, as it would after an upgrade in place. To compare a copy with its original, pivot puts both through
// the conversion code of Cluster API v1.14.2. So these are no differences:
//
//   - Shortens a reference. Examples: infrastructureRef loses its uid, and gets the version that the target uses.
//   - Respells a value. Examples: 300s becomes 5m0s; append: false is left out.
//   - Drops a field that v1beta2 has retired. Examples: A MachineDeployment's revisionHistoryLimit and progressDeadlineSeconds; kubeadm's
//     clusterConfiguration.networking and useExperimentalRetryJoin.
//   - Adds the annotation cluster.x-k8s.io/conversion-data.
//
// Any other field that the target changes or drops stops the move, and is named. That includes what a provider's conversion changes in its
// own kinds, apart from that annotation. If such a field does not matter, name it with --ignore-field.
//
// # Status
//
// Status travels, and is in place before any pause is lifted. To its controller, the move then looks like a restart. These parts are
// changed:
//
//   - observedGeneration, at any depth; the conditions Paused and RemoteConnectionProbe, and a MachinePool's ReplicasReady. On the target:
//     Left out. They would say that the target's controllers have looked already.
//   - A moved object's UID, in a field whose name ends in uid but not in uuid. On the target: Its copy's.
//   - The status of a ClusterClass, of Kubernetes' own kinds, and of a kind whose profile has dropStatus. On the target: Left to the
//     target's controllers.
//
// verify and release compare the status, but not the wording of conditions, and copy it again if it has changed. A field that has to be
// copied again in two rounds is one that a controller keeps rewriting, such as a heartbeat. From then on it may differ in objects of that
// kind, but not be missing, and the move warns. --keep-status KIND, or keepStatus in a profile, makes a kind's status as binding as its
// spec.
//
// A status that has travelled does not show that the target's providers work. So a Cluster is at rest only when its infrastructure and
// control plane say Paused=False there, if they had that condition, and when these and its MachinePools' infrastructure keep each
// condition that held and ends in Ready for two seconds. That catches a cloud that denies the target. It can miss one that does not
// answer, since the provider then takes longer to fail.
//
// A move never writes the status of an object that the target had before. If that lacks a field, a Cluster's member refuses the move, and
// a shared original stays on the source.
//
// A field of status that the target's CRD does not know refuses the move. If it does not matter, name it with --ignore-field.

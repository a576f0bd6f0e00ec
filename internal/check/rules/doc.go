package rules

// # Before the commit
//
// A move cannot be undone after its commit, so it must know beforehand that the source will let the originals go. Preflight therefore
// sends, as dry runs, the requests that release will send: marking each object, removing its finalizers, deleting it, and removing a
// departing owner from an object that stays. It tries every object that an admission webhook or policy may see, and one object of each
// other kind. release tries them again just before the commit, unless the same process has done so and no webhook or policy has changed.
//
// Not every denial of a dry run is a reason to refuse:
//
//   - Some webhooks allow a deletion only if the object has the annotation delete-for-move, and a dry run of a DELETE cannot add that. So
//     preflight lets a denial pass if it comes from a provider's own webhook, or if the denial or its policy mentions that annotation or
//     the pause. Before the commit, release really marks such an object, and tries again.
//   - A denial that says "used by" or "in use" is expected, since the object's users will be deleted first.
//
// Any other denial refuses the move. If you know that it would not apply to the real deletion, give --allow denied-delete.
//
// A shared object that the source will not let go stays there, with a warning.
//
// # Its providers
//
// CRDs alone run nothing. So preflight, await-providers and the drill ask the target for evidence of each provider that the selected
// objects need:
//
//   - The provider in clusterctl's inventory, or as an object of the Cluster API Operator. The target must have: The same provider, in
//     that version or a later one.
//   - Its Deployment, with the label cluster.x-k8s.io/provider. The target must have: Such a Deployment, and available.
//   - Only a controller at work: on a Cluster, or on a provider's kind that has a webhook. The target must have: That provider's
//     Deployment, or its webhook, which has to answer a dry run.
//
// A webhook that answers also counts where the target shows no provider at all. A provider that runs without a Deployment or a webhook
// leaves no evidence, so a move learns of it only from the wait for rest. --strict=false makes a warning of missing evidence.
//
// # When the target has the name already
//
// A move never overwrites an object that the target had before. It adopts the object, or it refuses to start.
//
//   - A Cluster or a bare-metal host. Outcome: Refused, even if it is equal: two management clusters would drive the same machines.
//   - Equal in content. Outcome: Adopted. Its field owners and its status are left alone, so one of a Cluster's own objects is refused if
//     it lacks a field of the original's status.
//   - A Secret, a ConfigMap or an identity with equal data, and other finalizers, annotations or labels. Outcome: Adopted as it is. It
//     must have the original's cluster.x-k8s.io labels.
//   - A shared Secret or identity with other data. Outcome: Refused, unless you give --allow other-credentials. The Clusters then use the
//     target's.
//   - A class or a class's template that differs. Outcome: Each side keeps its own version, with a warning. The Clusters are checked
//     against the target's class.
//   - Another shared object that differs in more than metadata, such as a ConfigMap that an earlier move left there. Outcome: Refused.
//     Make them equal, or give --exclude to let the Clusters use the target's.
//   - Anything else that differs. Outcome: Refused.
//
// Someone may delete such an object on the target while the move runs. Before the commit, that stops the move. After the commit:
//
//   - An adopted object that is being deleted is deleted fully, and created anew from its original, with a warning. Its dependents stay,
//     but those that are not of this move lose it as their owner.
//   - The target's own, different version is left alone. If a Cluster needs it, the guards stop the move.
//
// # Runtime extensions
//
// Cluster API passes a hook that no extension answers. A target without the source's extension would start an upgrade that the source
// holds back, or replace Machines that the source updates in place. So preflight refuses a Cluster if one of these hooks has a handler on
// the source, and none on the target:
//
//   - A class. Hooks: BeforeClusterDelete, and the six before and after an upgrade of the Cluster, its control plane and its workers.
//   - A class, and no infrastructure or control plane yet. Hooks: BeforeClusterCreate, AfterControlPlaneInitialized.
//   - Control-plane Machines. Hooks: CanUpdateMachine, UpdateMachine.
//   - A MachineDeployment. Hooks: CanUpdateMachineSet, UpdateMachine.
//   - The annotation runtime.cluster.x-k8s.io/pending-hooks, also on a member. Hooks: Those that it names.
//
// A handler counts if an ExtensionConfig of any name lists it in its status, and selects the Cluster's namespace on that side. A backup
// does not record the source's extensions, so install them before a restore. An extension that a class calls by name must be on the target
// under that name.

package gitops

// # What pivot checks on the source
//
// It finds what applies each object that it would delete, such as a bare-metal host or a class. It goes by the tools' labels and
// annotations, Argo CD's application.instanceLabelKey, and the lists of objects in their status.
//
//   - A Kustomization or a HelmRelease. It counts as stopped when: spec.suspend is true, no run is under way, and the last request for a
//     run has been answered.
//   - A ResourceSet of Flux Operator. It counts as stopped when: The same, with the annotation fluxcd.controlplane.io/reconcile: disabled
//     in place of spec.suspend.
//   - An Application. It counts as stopped when: It has no automatic sync, no sync is under way, and it is not being deleted with its
//     objects.
//   - An Application of an ApplicationSet. It counts as stopped when: The set also ignores differences in /spec/syncPolicy, or has no
//     automatic sync in its template.
//   - One that another Kustomization, ResourceSet or Application applies. It counts as stopped when: That parent is also stopped, or is
//     known to leave the suspension alone.
//
// A parent leaves it alone if Git itself has the suspension, if the child is exempt from reconciliation, or if the field was unset before
// pivot set it.
//
// # Several moves, one tool
//
// Moves and batches share a suspension. Each notes a claim in the tool's managedFields, and a rollback resumes the tool only if its claim
// is the last. So once any of them has committed, the tool stays suspended until you resume it. It also stays so if a rollback leaves a
// Cluster paused.
//
// If a shared object loses its last user during the move, and its tool still runs, it stays on the source.

package selection

// # Members
//
// A Cluster's members are:
//
//   - everything that it owns, directly or through other members, if that is a custom resource, a Secret or a ConfigMap;
//   - objects in Cluster API's groups that have its name in their label or in spec.clusterName, or that point at a member, such as a
//     Machine that has lost its owner;
//   - the Secrets named CLUSTER-ca, -etcd, -sa, -proxy, -kubeconfig or -apiserver-etcd-client, and those that a profile names;
//   - any Secret with its label, which also stays on the source;
//   - its ClusterResourceSetBinding;
//   - a root's dependents that carry the Cluster's name, such as an add-on's release for that Cluster;
//   - the bare-metal hosts that its machines consume.
//
// If such a Secret has an owner that delivers it, such as an ExternalSecret, both are shared: the owner would make it again. The login of
// its store does not travel.
//
// A dependent of another built-in kind, such as a Deployment, moves only with --include-kind.
//
// An object that two Clusters own gets each owner back when that Cluster arrives. So its owner references may end up in another order.
//
// # Roots
//
// A root moves with its namespace, even if no Cluster uses it. The roots are ClusterClasses, ClusterResourceSets, and objects with the
// label clusterctl.cluster.x-k8s.io/move or move-hierarchy. The label may be on the object or on its CRD, and it does not matter how the
// CRD was installed.
//
// A whole namespace also brings the cluster-scoped roots that no Cluster in it needs, as clusterctl does. The plan warns of each
// credential among them. Such an object never refuses a move: if it differs on the target, or may not be read, it is left out with a
// warning.
//
// # References
//
// pivot needs no list of a provider's fields. It recognises a reference by its shape, anywhere in spec:
//
//   - A name with a kind. Example: identityRef: {kind: AzureClusterIdentity, name: a, namespace: b}.
//   - A name, in a field whose own name mentions Secrets, credentials or ConfigMaps. Example: clientSecret: {name: a}, configMapKeyRef:
//     {name: a}.
//   - A string, in such a field that ends in Name or Ref. Example: credentialsName: a.
//   - A Cluster's class. Example: classRef: {name: a, namespace: b}.
//   - A name, in a field whose own name fits the kind of exactly one object of that name. Example: hardwareName: a, imageRef: {name: a}.
//   - The name of a provider's object that belongs to no Cluster, as a value or between / and : in it. Tags, labels, paths and URLs do not
//     count, and no credential comes this way. Example: controlPlaneFailureDomains: [{name: east}].
//   - A field, a selector or an annotation that a profile names. Example: serviceoperator.azure.com/credential-from.
//
// A reference to an object that does not exist was broken before the move, and gets a warning. A reference into another namespace brings
// along only the object that it names.
//
// An object also stays on the source if another namespace uses it. To find that out, pivot reads the other namespaces' Clusters with their
// infrastructure and control-plane objects. It does not look at other kinds there.
//
// # A provider without a profile
//
// These rules need no profile:
//
//   - A name without a kind, such as hardwareName: h1. It does: Brings the object along, if exactly one has that name and a kind that fits
//     the field. If several do, it refuses and names them.
//   - An object in Cluster API's groups that has the Cluster's name, or points at one of its members. It does: Moves it, with or without
//     an owner. One without an owner also stays on the source if a remaining Cluster of its namespace mentions it, or it points at one.
//   - Such an object in another group. It does: Refuses, until you include or exclude it.
//   - A finalizer on an object that no pause is known to stop. It does: Refuses, and shows the profile to write. A status alone is a
//     warning.
//   - An address claim. It does: Treats what it names as a pool.
//   - An object that says Paused=False, and does not react to the pause. It does: Writes to it, which wakes its controller. It does not
//     wait for a template.
//   - A Machine without a Node, whose owner is neither a control plane nor one of Cluster API's kinds. It does: Moves it once it has its
//     infrastructure.
//   - A Secret with the Cluster's label. It does: Copies it, and keeps it on the source too.
//   - A controlling owner of the Cluster that stays behind. It does: Refuses, as for a GitOps tool.

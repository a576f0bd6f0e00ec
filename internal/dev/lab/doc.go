package lab

// # The lab
//
// internal/dev/lab needs Linux. A side is etcd, kube-apiserver with RBAC, and the garbage collector, on loopback, with the CRDs of Cluster
// API v1.14.2 from its Go module. The code that checks a move's result shares nothing with pivot.
//
// Tests that inject faults put a proxy in front of both sides. The proxy also checks the first promise: each object that is deleted has
// its deletion mark, and after each write to a Cluster, none is unpaused on both sides. Tests that do not go through the proxy lack this
// check.
//
// The lab looks for its servers in this order:
//
//  1. the folder that PIVOT_LAB_BIN names;
//  2. its cache, capi-pivot-lab in your user cache folder;
//  3. conda-forge (Kubernetes 1.34.3), if micromamba, mamba or conda is on the PATH;
//  4. the official releases of Kubernetes 1.33.6 and etcd 3.5.21, with pinned checksums. Those are from Kubernetes' changelog and from
//     Kubespray. This way is tested only against a local server.
//
// The controller tests add the core, kubeadm bootstrap and kubeadm control-plane managers to both sides. An infrastructure provider of the
// lab's own keeps a ledger of the machines that it creates and destroys, and one more API server has the Nodes.
//
// In test/skew the source has the CRDs and managers of v1.10.4, which internal/dev/lab/tools/capi-v1beta1 pins. They provision a plain
// Cluster and two of one class. A webhook that alters a field must refuse the move. The Clusters then go to v1.14.2 in two moves, with no
// new entry in the ledger and every Machine up to date, and two of them gain a worker. SAMPLE=true leaves out the restore of a backup from
// v1.10.4.
//
// The controller tests also run a real provider, Cluster API's in-memory backend, with its webhooks and its own ClusterClass.
// internal/dev/lab/tools/cloud runs its managers for both sides over one cloud, and keeps a ledger from that cloud's events: each machine
// and etcd member that is created or destroyed. A Cluster with three control-plane Machines and a worker is rolled back from each phase
// before the commit, and moves there and back, with no new entry in the ledger. On the target of the last move it then gains a worker and
// is upgraded, and the ledger must show exactly those changes.
//
// The engine and controller tests run in a network namespace of their own, and so need user namespaces. The engine tests also take
// bubblewrap and kubectl from the PATH or from conda-forge, and make test-world and make test-providers take kubectl. SeaweedFS,
// actionlint, goreleaser and syft come in the same way, and promtool from the PATH or from Debian's package. workflows/check, tasks/check
// and internal/dev/lab/tools are modules that pin Argo, Tekton and Cluster API's programs, so that each keeps its own Kubernetes
// libraries. Their first build takes some minutes each.
//
// The real clusterctl installs from a folder that the lab makes of Cluster API's own CRDs and managers' arguments. Stand-in CRDs take the
// place of cert-manager. The Cluster API Operator v0.29.0 does not run: only its CRDs judge the output of pivot providers -o yaml.
// Sveltos, Rancher and Helm are stand-ins with the real labels.
//
// The backup readers have fuzz targets: go test -fuzz FuzzReadFolder ./internal/backup/archive, and FuzzReadFile.
//
// # Flux and Argo CD
//
// test/gitops adds a GitOps controller to both sides of the controller tests. The lab serves Flux's artifacts itself. Argo CD also needs
// git, and takes Redis from the PATH or from conda-forge. internal/dev/lab/tools/flux and internal/dev/lab/tools/argocd pin the versions.
//
//   - Both. Case: Two Clusters are handed over as the guide says. A commit on the target then scales one and removes a field.
//   - Flux. Case: A running Kustomization refuses the move. One that is resumed in mid-move stops it before the commit.
//   - Flux. Case: With the fence, a forced unpause, a prune on either side and a stale artifact are denied. The move finishes, and so does
//     a move back.
//   - Flux. Case: Without the fence, the same accidents destroy no machine, and leave the Cluster whole and paused on the target.
//   - Argo CD. Case: The target's Application refuses the move, does prune a copy when it is let, and then stops the commit.
//
// To try the fence on the oldest Kubernetes that has it:
//
//	micromamba create --prefix ./old --override-channels --channel conda-forge kubernetes-server=1.30.3 etcd
//	PIVOT_LAB_BIN=$PWD/old/bin go test -run TestFence ./test/e2e
//
// # The AWS provider
//
// test/aws runs Cluster API Provider AWS v2.13.0, with its webhooks, beside Cluster API's managers on both sides. The lab builds it in its
// own module, which takes about 7 processor minutes the first time. The cloud is moto 5.1.22, always from conda-forge, so the tests need
// micromamba, mamba or conda.
//
// Each side reaches moto through a proxy that logs every call, and each Cluster has a cloud account and a static identity of its own. Most
// tests have two Clusters: kubeadm with a network load balancer and an Auto Scaling group, and EKS with a managed node group. Both also
// have a MachineDeployment of two instances.
//
//   - A move; a rollback, a move and a move back; a wave; kills in the copy, the release and the wake; a backup and its restore. The log
//     of calls must show: No change.
//   - A move through the front door on Argo, under the shipped roles. The log of calls must show: No change.
//   - --to-namespace with a named network load balancer, or a classic one. The log of calls must show: No change.
//   - A scale-down on the target, after each of those. The log of calls must show: The termination of the chosen Machine's instance, the
//     pool's new size, and nothing else.
//   - --to-namespace with an unnamed network load balancer, or an Auto Scaling group. The log of calls must show: No change, since the
//     move is refused. With --allow other-namespace, the provider starts to replace the group's instances.
//   - A move to a target whose calls the cloud denies. The log of calls must show: No change. unpause must exit 75, and finish once the
//     target is let in.
//
// A change is any call but a read and the three that the provider repeats at each reconcile: ModifyLoadBalancerAttributes,
// SetSecurityGroups and ConfigureHealthCheck. The log is judged once that side's provider has looked up the control plane, the pool and
// each Machine's instance.
//
// No instance boots. The lab makes a Ready Node for each, on one API server that shows each Cluster only its own. It also fills moto's
// gaps: gaps.go in internal/dev/lab/aws mends a few calls, and eks.go gives an EKS cluster its endpoint and security group, and a node
// group its instances. moto checks no credentials.
//
// # Real providers' CRDs
//
//	PROVIDER_CRDS=path/to/crds make test-providers
//
// The CRDs are their authors' work, and are not in this repository. The folder has .json files, each a List of CRDs with the storage
// version only, without conversion webhooks, and labelled as clusterctl init would. A relative path starts at the checkout.
//
//   - Schemas. Every kind and path in the built-in profiles must be in those CRDs. The test lists what it has no CRD for: etcdadm,
//     DigitalOcean, Outscale, OCI and Azure Service Operator. A stand-in without a schema takes the place of the operator's ResourceGroup.
//   - Moves. Each provider has two Clusters that share what they can. One moves alone and back, both move in a wave, and one is backed up
//     and restored. pivot has the shipped roles and that provider's component. After each run, every object is checked on both sides.
//   - Refusals. Kamaji's and k0smotron's hosted control planes are refused with the reason, and nothing is written.
//
// No provider's controller or webhook runs. The objects are in test/providers/testdata, each with its expected fate; fixture_test.go
// explains the format.

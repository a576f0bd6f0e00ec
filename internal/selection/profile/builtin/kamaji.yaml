format: 1
name: kamaji
description: Kamaji, whose control planes are refused
kinds:
  KamajiControlPlane.controlplane.cluster.x-k8s.io: &hosted
    refuse: it is a hosted control plane, whose pods and data stay with the management cluster, and deleting it there drops its database; keep its Cluster where it is
  TenantControlPlane.kamaji.clastix.io: *hosted

format: 1
name: talos
description: The Talos control plane and bootstrap providers
kinds:
  TalosControlPlane.controlplane.cluster.x-k8s.io:
    secrets: [talos, talosconfig]
  TalosConfig.bootstrap.cluster.x-k8s.io:
    secrets: [talos, talosconfig]

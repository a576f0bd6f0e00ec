format: 1
name: talos
description: The Talos control plane and bootstrap providers
kinds:
  TalosControlPlane.controlplane.cluster.x-k8s.io:
    secrets: [talosconfig]
    # The bootstrap provider generates new keys in place of missing ones.
    requiredSecrets: [talos]
  TalosConfig.bootstrap.cluster.x-k8s.io:
    secrets: [talos, talosconfig]

format: 1
name: k3s
description: The k3s control plane and bootstrap providers
kinds:
  KThreesControlPlane.controlplane.cluster.x-k8s.io:
    # It makes a new one in place of any that is missing.
    requiredSecrets: [ca, cca, token]

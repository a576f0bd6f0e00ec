format: 1
name: rke2
description: The RKE2 control plane and bootstrap providers
kinds:
  RKE2ControlPlane.controlplane.cluster.x-k8s.io:
    secrets: [peer-etcd]
    # It generates a new one in place of any that is missing.
    requiredSecrets: [ca, cca, token]
    references:
      - &resolver {path: spec.agentConfig.resolvConf, kind: ConfigMap}
  RKE2Config.bootstrap.cluster.x-k8s.io:
    references: [*resolver]

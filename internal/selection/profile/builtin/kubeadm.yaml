format: 1
name: kubeadm
description: The kubeadm control plane and bootstrap providers
kinds:
  KubeadmControlPlane.controlplane.cluster.x-k8s.io:
    # It would generate a new CA in place of a missing one.
    requiredSecrets: [ca]
    stopsWhenPaused: true
    relocatable: &local it keeps nothing outside the two clusters
    # These name Secrets and ConfigMaps of the workload cluster.
    ignoreReferences:
      - spec.kubeadmConfigSpec.clusterConfiguration.*.extraEnvs
  KubeadmConfig.bootstrap.cluster.x-k8s.io:
    stopsWhenPaused: true
    ignoreReferences:
      - spec.clusterConfiguration.*.extraEnvs
    relocatable: *local

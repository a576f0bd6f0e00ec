format: 1
name: kubevirt
description: KubeVirt, with its virtual machines on another cluster
kinds:
  # Neither heeds a Cluster's pause.
  KubevirtCluster.infrastructure.cluster.x-k8s.io:
    pause: {annotation: cluster.x-k8s.io/paused}
    # The first is of the cluster that runs the virtual machines, and the second only repeats dataSecretName.
    ignoreReferences: [spec.controlPlaneServiceTemplate, spec.sshKeys.configRef]
    refuse:
      unless: spec.infraClusterSecretRef
      reason: its VirtualMachines and its load balancer run on the source itself, and the target would create new ones; keep its Cluster where it is
  KubevirtMachine.infrastructure.cluster.x-k8s.io:
    pause: {annotation: cluster.x-k8s.io/paused}
    ignoreReferences: [spec.virtualMachineTemplate]

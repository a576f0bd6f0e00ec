format: 1
name: k0smotron
description: k0smotron, whose hosted control planes are refused
kinds:
  K0smotronControlPlane.controlplane.cluster.x-k8s.io: &hosted
    refuse: it is a hosted control plane, whose etcd is on volumes of the management cluster, so it would start empty on the target; keep its Cluster where it is
  Cluster.k0smotron.io: *hosted
  RemoteMachine.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.sshKeyRef, kind: Secret}
    warn:
      if: spec.pool
      reason: only the status of a PooledRemoteMachine says which host it has; bring that one along with --include, or it takes another
  PooledRemoteMachine.infrastructure.cluster.x-k8s.io:
    exclusive: true
    keepStatus: true
    references:
      - {path: spec.machine.sshKeyRef, kind: Secret}

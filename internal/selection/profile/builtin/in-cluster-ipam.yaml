format: 1
name: in-cluster-ipam
description: The in-cluster IPAM provider
kinds:
  InClusterIPPool.ipam.cluster.x-k8s.io: &pool
    pool: true
    # This stops its claims. The pool's own controller heeds no pause, and puts its finalizer back.
    pause: {annotation: cluster.x-k8s.io/paused}
    harmlessFinalizer: true
    unlock: [ipam.cluster.x-k8s.io/skip-validate-delete-webhook]
  GlobalInClusterIPPool.ipam.cluster.x-k8s.io: *pool
  InClusterPrefixPool.ipam.cluster.x-k8s.io: *pool
  GlobalInClusterPrefixPool.ipam.cluster.x-k8s.io: *pool

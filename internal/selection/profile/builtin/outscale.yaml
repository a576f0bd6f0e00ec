format: 1
name: outscale
description: Outscale
kinds:
  OscCluster.infrastructure.cluster.x-k8s.io:
    warn:
      unless: metadata.labels.outscale.com/clusterUID
      reason: its cloud tags hold the Cluster's UID, which a move changes, and it lacks the label outscale.com/clusterUID that keeps the old one

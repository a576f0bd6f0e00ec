format: 1
name: oci
description: Oracle Cloud Infrastructure
kinds:
  OCICluster.infrastructure.cluster.x-k8s.io: &tagged
    warn:
      unless: spec.ociResourceIdentifier
      reason: it has no spec.ociResourceIdentifier, so its cloud tags may hold the Cluster's UID, which a move changes
  OCIManagedCluster.infrastructure.cluster.x-k8s.io: *tagged

format: 1
name: nutanix
description: Nutanix
references:
  # A Machine's. It may also name one of the failure domains that a NutanixCluster lists inline.
  - {path: spec.failureDomain, prefix: NutanixMetro/, kind: NutanixMetro.infrastructure.cluster.x-k8s.io}
  - {path: spec.failureDomain, prefix: NutanixMetroSite/, kind: NutanixMetroSite.infrastructure.cluster.x-k8s.io}
  - {path: spec.failureDomain, kind: NutanixFailureDomain.infrastructure.cluster.x-k8s.io, optional: true}
kinds:
  NutanixCluster.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.controlPlaneFailureDomains, prefix: NutanixMetro/, kind: NutanixMetro.infrastructure.cluster.x-k8s.io}
      - {path: spec.controlPlaneFailureDomains, prefix: NutanixMetroSite/, kind: NutanixMetroSite.infrastructure.cluster.x-k8s.io}
      - {path: spec.controlPlaneFailureDomains, kind: NutanixFailureDomain.infrastructure.cluster.x-k8s.io}
    ignoreReferences: [spec.failureDomains]
  NutanixMachine.infrastructure.cluster.x-k8s.io:
    # Its VM is found by status.vmUUID, and never by the provider ID.
    keepStatus: true
    # These name things in Prism.
    ignoreReferences: [spec.cluster, spec.image, spec.project, spec.subnet, spec.gpus, spec.dataDisks]
  # These three heed no pause, and own nothing in Prism. Their finalizers only wait for their users to go.
  NutanixFailureDomain.infrastructure.cluster.x-k8s.io:
    pause: none
    shared: true
    harmlessFinalizer: true
    ignoreReferences: [spec.prismElementCluster, spec.subnets]
  NutanixMetro.infrastructure.cluster.x-k8s.io:
    pause: none
    shared: true
    harmlessFinalizer: true
    references:
      - {path: spec.failureDomains, kind: NutanixFailureDomain.infrastructure.cluster.x-k8s.io}
  NutanixMetroSite.infrastructure.cluster.x-k8s.io:
    pause: none
    shared: true
    harmlessFinalizer: true
    references:
      - &metro {path: spec.metroRef, kind: NutanixMetro.infrastructure.cluster.x-k8s.io}
      - {path: spec.preferredFailureDomain, kind: NutanixFailureDomain.infrastructure.cluster.x-k8s.io}
  NutanixVirtualHADomain.infrastructure.cluster.x-k8s.io:
    # It heeds no pause either, and deletes in Prism only while its Cluster is being deleted. A move deletes it before that.
    pause: none
    harmlessFinalizer: true
    references:
      - *metro
      - {path: spec.movementGroups.categoryRecoveryPlans.failureDomainRef, kind: NutanixFailureDomain.infrastructure.cluster.x-k8s.io}
    ignoreReferences: [spec.protectionPolicy]

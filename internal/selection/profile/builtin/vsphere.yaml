format: 1
name: vsphere
description: vSphere
references:
  # A Machine's. With another provider, it is a zone of the cloud.
  - {path: spec.failureDomain, kind: VSphereDeploymentZone.infrastructure.cluster.x-k8s.io, optional: true}
kinds:
  VSphereCluster.infrastructure.cluster.x-k8s.io:
    references:
      - {selector: spec.failureDomainSelector, kind: VSphereDeploymentZone.infrastructure.cluster.x-k8s.io}
  VSphereClusterIdentity.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.secretName, kind: Secret}
  VSphereDeploymentZone.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.failureDomain, kind: VSphereFailureDomain.infrastructure.cluster.x-k8s.io}
  VSphereFailureDomain.infrastructure.cluster.x-k8s.io: {pause: none}
  VSphereMachine.infrastructure.cluster.x-k8s.io:
    # A template of vCenter.
    ignoreReferences: [spec.template]
  VSphereVM.infrastructure.cluster.x-k8s.io:
    ignoreReferences: [spec.template]
    references:
      - {path: spec.bootstrapRef, kind: Secret}

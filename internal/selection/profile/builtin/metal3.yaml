format: 1
name: metal3
description: Metal3, with its bare-metal operator and address manager
references:
  - {annotation: metal3.io/BareMetalHost, kind: BareMetalHost.metal3.io}
kinds:
  BareMetalHost.metal3.io:
    pause: {annotation: baremetalhost.metal3.io/paused}
    # Without its status, a host is inspected and provisioned anew.
    keepStatus: true
    exclusive: true
    references:
      - &userData {path: spec.userData, kind: Secret}
      - &metaData {path: spec.metaData, kind: Secret}
      - &networkData {path: spec.networkData, kind: Secret}
      - {path: spec.preprovisioningNetworkDataName, kind: Secret}
      - {path: spec.networkInterfaces.hostNetworkAttachment, kind: HostNetworkAttachment.metal3.io}
  # A host's dependents stop with it, or have no controller.
  HardwareData.metal3.io: {pause: none}
  HostFirmwareSettings.metal3.io: {pause: none}
  HostFirmwareComponents.metal3.io: {pause: none, keepStatus: true}
  HostUpdatePolicy.metal3.io: {pause: none}
  HostNetworkAttachment.metal3.io: {pause: none}
  FirmwareSchema.metal3.io: {pause: none}
  DataImage.metal3.io: {pause: none, keepStatus: true}
  PreprovisioningImage.metal3.io:
    pause: none
    references:
      - {path: spec.networkDataName, kind: Secret}
  Metal3Machine.infrastructure.cluster.x-k8s.io:
    references:
      - *userData
      - *metaData
      - *networkData
      - {path: spec.dataTemplate, kind: Metal3DataTemplate.infrastructure.cluster.x-k8s.io}
  Metal3DataTemplate.infrastructure.cluster.x-k8s.io:
    # It serves any Cluster, whatever its spec.clusterName says.
    shared: true
    pause: {annotation: cluster.x-k8s.io/paused}
    references:
      - {path: spec.metaData.ipAddressesFromPool, kind: IPPool.ipam.metal3.io}
      - {path: spec.metaData.prefixesFromPool, kind: IPPool.ipam.metal3.io}
      - {path: spec.metaData.gatewaysFromPool, kind: IPPool.ipam.metal3.io}
      - {path: spec.metaData.dnsServersFromPool, kind: IPPool.ipam.metal3.io}
      - {path: spec.networkData.*.ipAddressFromIPPool, kind: IPPool.ipam.metal3.io}
      - {path: spec.networkData.*.fromIPPool, kind: IPPool.ipam.metal3.io}
      - {path: spec.networkData.*.fromPoolRef, kind: IPPool.ipam.metal3.io}
      - {path: spec.networkData.*.dnsFromIPPool, kind: IPPool.ipam.metal3.io}
  Metal3DataClaim.infrastructure.cluster.x-k8s.io:
    references:
      - &template {path: spec.template, kind: Metal3DataTemplate.infrastructure.cluster.x-k8s.io}
  Metal3Data.infrastructure.cluster.x-k8s.io:
    references:
      - *template
      - *metaData
      - *networkData
      - {path: spec.claim, kind: Metal3DataClaim.infrastructure.cluster.x-k8s.io}
  Metal3Remediation.infrastructure.cluster.x-k8s.io:
    refuse: nothing pauses it, and a copy would reboot the host again; let the remediation finish
  IPPool.ipam.metal3.io:
    pool: true
    pause: {annotation: cluster.x-k8s.io/paused}
  IPClaim.ipam.metal3.io:
    references:
      - &pool {path: spec.pool, kind: IPPool.ipam.metal3.io}
  IPAddress.ipam.metal3.io:
    references:
      - *pool
      - {path: spec.claim, kind: IPClaim.ipam.metal3.io, optional: true}

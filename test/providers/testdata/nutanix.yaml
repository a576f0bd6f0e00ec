kind: NutanixCluster
metadata: {name: $c, finalizers: [infrastructure.cluster.x-k8s.io/nutanixcluster]}
spec:
  prismCentral: {address: prism.lab.invalid, port: 9440, credentialRef: {kind: Secret, name: prism-$c}}
  controlPlaneFailureDomains: [{name: east}, {name: west}, {name: NutanixMetro/twin}]
status: {ready: true}
---
kind: Secret
metadata: {name: prism-$c, finalizers: [infrastructure.cluster.x-k8s.io/nutanixclustercredential]}
lab: {owners: [NutanixCluster/$c]}
---
kind: NutanixFailureDomain
metadata: {name: east, finalizers: [infrastructure.cluster.x-k8s.io/nutanixfailuredomain]}
spec: {prismElementCluster: {type: name, name: retired}, subnets: [{type: name, name: nodes}]}
lab: {fate: common}
---
{kind: NutanixFailureDomain, metadata: {name: west}, spec: {prismElementCluster: {type: name, name: w}, subnets: [{type: name, name: nodes}]}, lab: {fate: common}}
---
# Only the metro leads to this one.
{kind: NutanixFailureDomain, metadata: {name: south}, spec: {prismElementCluster: {type: name, name: s}, subnets: [{type: name, name: nodes}]}, lab: {fate: common}}
---
# Only the workers name this one.
{kind: NutanixFailureDomain, metadata: {name: north}, spec: {prismElementCluster: {type: name, name: north}, subnets: [{type: name, name: nodes}]}, lab: {fate: common}}
---
{kind: Machine, metadata: {name: $c-worker}, spec: {failureDomain: north}}
---
# A namesake of a cluster in Prism.
{kind: NutanixFailureDomain, metadata: {name: retired}, spec: {prismElementCluster: {type: name, name: r}, subnets: [{type: name, name: nodes}]}, lab: {fate: spare}}
---
{kind: NutanixMetro, metadata: {name: twin}, spec: {failureDomains: [{name: west}, {name: south}]}, lab: {fate: common}}
---
kind: NutanixVirtualHADomain
metadata: {name: $c-twin, finalizers: [infrastructure.cluster.x-k8s.io/nutanixvirtualhadomain]}
spec: {metroRef: {name: twin}}
status: {ready: true}
lab: {owners: [NutanixCluster/$c]}
---
kind: NutanixMachine
metadata: {name: $m, finalizers: [infrastructure.cluster.x-k8s.io/nutanixmachine]}
spec: {vcpusPerSocket: 1, vcpuSockets: 2, memorySize: 4Gi, systemDiskSize: 40Gi, cluster: {type: name, name: retired}, image: {type: name, name: ubuntu}, providerID: "nutanix://$site-$m"}
status: {ready: true, vmUUID: vm-$m}
---
kind: NutanixMachineTemplate
metadata: {name: $c-control}
spec: {template: {spec: {vcpusPerSocket: 1, vcpuSockets: 2, memorySize: 4Gi, systemDiskSize: 40Gi, image: {type: name, name: ubuntu}}}}
---
kind: NutanixMachineTemplate
metadata: {name: workers}
spec: {template: {spec: {vcpusPerSocket: 1, vcpuSockets: 2, memorySize: 4Gi, systemDiskSize: 40Gi, image: {type: name, name: ubuntu}}}}

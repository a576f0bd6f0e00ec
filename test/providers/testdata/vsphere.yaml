kind: VSphereCluster
metadata: {name: $c, finalizers: [vspherecluster.infrastructure.cluster.x-k8s.io]}
spec:
  server: vcenter.lab.invalid
  identityRef: {kind: VSphereClusterIdentity, name: $ns}
  failureDomainSelector: {matchLabels: {fleet: $ns}}
status: {initialization: {provisioned: true}}
---
kind: VSphereClusterIdentity
metadata: {name: $ns, finalizers: [vsphereclusteridentity.infrastructure.cluster.x-k8s.io]}
spec: {secretName: $ns-login, allowedNamespaces: {selector: {matchLabels: {kubernetes.io/metadata.name: $ns}}}}
status: {ready: true}
lab: {fate: shared}
---
kind: Secret
metadata: {name: $ns-login, namespace: $ns-system, finalizers: [vspherecluster/infrastructure.cluster.x-k8s.io]}
lab: {owners: [VSphereClusterIdentity/$ns], fate: shared}
---
# Only the Machines name this zone.
{kind: Machine, metadata: {name: $m}, spec: {failureDomain: $ns-$c}}
---
kind: VSphereDeploymentZone
metadata: {name: $ns-$c, finalizers: [vspheredeploymentzone.infrastructure.cluster.x-k8s.io]}
spec: {server: vcenter.lab.invalid, failureDomain: $ns-rack-$c, placementConstraint: {resourcePool: $c}}
status: {ready: true}
lab: {fate: shared}
---
kind: VSphereFailureDomain
metadata: {name: $ns-rack-$c}
spec:
  region: {name: north, type: Datacenter, tagCategory: region}
  zone: {name: $c, type: ComputeCluster, tagCategory: zone}
  topology: {datacenter: north, computeCluster: $c}
lab: {fate: shared}
---
# Only the selector leads to this one.
kind: VSphereDeploymentZone
metadata: {name: $ns-empty, labels: {fleet: $ns}}
spec: {server: vcenter.lab.invalid, failureDomain: $ns-rack-aa}
lab: {fate: shared}
---
{kind: VSphereDeploymentZone, metadata: {name: $ns-other-team}, spec: {failureDomain: $ns-rack-aa}, lab: {fate: left}}
---
kind: VSphereMachine
metadata: {name: $m, finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io]}
spec: {template: ubuntu, providerID: "vsphere://$site-$m", network: {devices: [{networkName: nodes}]}}
status: {initialization: {provisioned: true}}
---
kind: VSphereVM
metadata: {name: $m, $labels, finalizers: [vspherevm.infrastructure.cluster.x-k8s.io]}
spec: {template: ubuntu, biosUUID: uuid-$m, bootstrapRef: {name: $m}, network: {devices: [{networkName: nodes}]}}
status: {ready: true, vmRef: "VirtualMachine:$m"}
lab: {owners: [VSphereMachine/$m]}
---
{kind: VSphereMachineTemplate, metadata: {name: $c-control}, spec: {template: {spec: {template: ubuntu, network: {devices: [{networkName: nodes}]}}}}}
---
{kind: VSphereMachineTemplate, metadata: {name: workers}, spec: {template: {spec: {template: ubuntu, network: {devices: [{networkName: nodes}]}}}}}
---
# A namesake of vCenter's template, which is what the machines mean.
kind: VSphereMachineTemplate
metadata: {name: ubuntu}
spec: {template: {spec: {template: ubuntu, network: {devices: [{networkName: nodes}]}}}}
lab: {fate: left}

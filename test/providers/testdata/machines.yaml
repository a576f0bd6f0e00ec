# A control-plane Machine and a worker for each Cluster. The providers' files add their own fields.
kind: Machine
metadata: {name: $m, $labels, finalizers: [machine.cluster.x-k8s.io]}
spec:
  clusterName: $c
  version: v1.34.0
  providerID: lab://$site-$m
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: $infraMachine, name: $m}
  bootstrap: {dataSecretName: $m, configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: $planeConfig, name: $m}}
status: {phase: Running, nodeRef: {name: $m}}
---
{kind: Machine, metadata: {name: $c-control}, lab: {owners: [$planeControlPlane/$c]}}
---
{kind: Machine, metadata: {name: $c-worker}, lab: {owners: [MachineSet/$c-workers-x7k2p]}}
---
{kind: $infraMachine, metadata: {name: $m, $labels}, lab: {owners: [Machine/$m]}}
---
{kind: $planeConfig, metadata: {name: $m, $labels}, lab: {owners: [Machine/$m]}}
---
{kind: Secret, metadata: {name: $m, $labels}, lab: {owners: [$planeConfig/$m]}}
---
{kind: Secret, metadata: {name: $c-ca, $labels}, lab: {owners: [$planeControlPlane/$c]}}
---
kind: MachineDeployment
metadata: {name: $c-workers, $labels, finalizers: [cluster.x-k8s.io/machinedeployment]}
spec:
  clusterName: $c
  replicas: 1
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: $c}}
  template:
    metadata: {$labels}
    spec:
      clusterName: $c
      version: v1.34.0
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: $infraMachineTemplate, name: workers}
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: $planeConfigTemplate, name: $c-workers}}
lab: {owners: [Cluster/$c]}
---
kind: MachineSet
metadata: {name: $c-workers-x7k2p, $labels, finalizers: [cluster.x-k8s.io/machineset]}
spec:
  clusterName: $c
  replicas: 1
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: $c}}
  template:
    metadata: {$labels}
    spec:
      clusterName: $c
      version: v1.34.0
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: $infraMachineTemplate, name: workers}
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: $planeConfigTemplate, name: $c-workers}}
lab: {owners: [MachineDeployment/$c-workers]}
---
{kind: $planeConfigTemplate, metadata: {name: $c-workers}, lab: {owners: [Cluster/$c]}}
---
{kind: $infraMachineTemplate, metadata: {name: $c-control}, lab: {owners: [Cluster/$c]}}
---
# Cluster API makes each Cluster an owner of the templates that it uses.
{kind: $infraMachineTemplate, metadata: {name: workers}, lab: {owners: [Cluster/aa, Cluster/bb], fate: common}}

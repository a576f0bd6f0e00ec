kind: KThreesControlPlane
metadata: {name: $c, finalizers: [kthrees.controlplane.cluster.x-k8s.io]}
spec:
  replicas: 1
  version: v1.34.1+k3s1
  machineTemplate: {infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: $infraMachineTemplate, name: $c-control}}
status: {replicas: 1, ready: true, initialized: true}
---
{kind: KThreesConfig, metadata: {name: $m}, spec: {version: v1.34.1+k3s1}, status: {dataSecretName: $m, ready: true}}
---
{kind: KThreesConfigTemplate, metadata: {name: $c-workers}, spec: {template: {spec: {files: [{path: /etc/motd, contentFrom: {secret: {name: motd, key: value}}}]}}}}
---
{kind: Secret, metadata: {name: motd}, lab: {fate: shared}}
---
# The user has brought these, so only their names tie them to the Cluster.
{kind: Secret, metadata: {name: $c-cca}}
---
{kind: Secret, metadata: {name: $c-token}}

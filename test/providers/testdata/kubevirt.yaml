kind: KubevirtCluster
metadata: {name: $c, finalizers: [kubevirtcluster.infrastructure.cluster.x-k8s.io]}
spec: {sshKeys: {dataSecretName: $c-ssh-keys}}
status: {ready: true}
---
{kind: Secret, metadata: {name: $c-ssh-keys}, lab: {owners: [KubevirtCluster/$c]}}
---
kind: KubevirtMachine
metadata: {name: $m, finalizers: [kubevirtmachine.infrastructure.cluster.x-k8s.io]}
spec:
  providerID: kubevirt://$site-$m
  # This means a Secret of the cluster that runs the virtual machine.
  virtualMachineTemplate: {spec: {template: {spec: {domain: {devices: {}}, volumes: [{name: keys, secret: {secretName: unrelated}}]}}}}
status: {ready: true}
---
{kind: KubevirtMachineTemplate, metadata: {name: $c-control}, spec: {template: {spec: {}}}}
---
{kind: KubevirtMachineTemplate, metadata: {name: workers}, spec: {template: {spec: {}}}}

kind: AWSCluster
metadata: {name: $c, finalizers: [awscluster.infrastructure.cluster.x-k8s.io]}
spec:
  region: eu-west-1
  sshKeyName: unrelated
  identityRef: {kind: AWSClusterRoleIdentity, name: $ns-role}
  network: {vpc: {id: vpc-$c}, subnets: [{id: subnet-$c, availabilityZone: eu-west-1a}]}
status: {ready: true}
---
{kind: Machine, metadata: {name: $m}, spec: {failureDomain: eu-west-1a}}
---
kind: AWSMachine
metadata: {name: $m, finalizers: [awsmachine.infrastructure.cluster.x-k8s.io]}
spec: {instanceType: m6i.large, instanceID: i-$m, providerID: "aws:///eu-west-1a/i-$site-$m", cloudInit: {secureSecretsBackend: secrets-manager}}
status: {ready: true, instanceState: running}
---
# With its capacity filled in, its controller never turns Paused to True.
kind: AWSMachineTemplate
metadata: {name: $c-control}
spec: {template: {spec: {instanceType: m6i.large}}}
status:
  capacity: {cpu: "2", memory: 8Gi}
  conditions: [{type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-01-01T00:00:00Z"}]
---
kind: AWSMachineTemplate
metadata: {name: workers}
spec: {template: {spec: {instanceType: m6i.xlarge}}}
status:
  capacity: {cpu: "4", memory: 16Gi}
  conditions: [{type: Paused, status: "False", reason: NotPaused, lastTransitionTime: "2026-01-01T00:00:00Z"}]

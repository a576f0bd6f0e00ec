kind: AzureCluster
metadata: {name: $c, finalizers: [azurecluster.infrastructure.cluster.x-k8s.io]}
spec:
  location: westeurope
  resourceGroup: $c
  identityRef: {name: principal, namespace: $ns-system}
  networkSpec: {vnet: {name: $c-vnet}, subnets: [{name: $c-nodes, role: node}]}
status: {ready: true}
---
kind: AzureClusterIdentity
metadata: {name: principal, namespace: $ns-system, finalizers: [azurecluster.infrastructure.cluster.x-k8s.io/fleet]}
spec: {type: ServicePrincipal, tenantID: tenant, clientID: client, clientSecret: {name: password, namespace: $ns-system}, allowedNamespaces: {}}
lab: {fate: shared}
---
{kind: Secret, metadata: {name: password, namespace: $ns-system}, lab: {fate: shared}}
---
{kind: Secret, metadata: {name: other-team, namespace: $ns-system}, lab: {fate: left}}
---
kind: ResourceGroup
metadata:
  name: $c
  finalizers: [serviceoperator.azure.com/finalizer]
  annotations: {serviceoperator.azure.com/credential-from: $c-aso-secret, serviceoperator.azure.com/reconcile-policy: manage}
# The operator has yet to write the ConfigMap.
spec: {azureName: $c, location: westeurope, operatorSpec: {configMapExpressions: [{name: $c-group, key: id, value: self.status.id}]}}
status: {id: /subscriptions/0/resourceGroups/$c}
lab: {owners: [AzureCluster/$c], pause: serviceoperator.azure.com/reconcile-policy=skip}
---
{kind: Secret, metadata: {name: $c-aso-secret}, lab: {owners: [AzureCluster/$c]}}
---
{kind: Machine, metadata: {name: $m}, spec: {failureDomain: "1"}}
---
kind: AzureMachine
metadata: {name: $m, finalizers: [azuremachine.infrastructure.cluster.x-k8s.io]}
spec: {vmSize: Standard_D2s_v5, osDisk: {osType: Linux, diskSizeGB: 128}, providerID: "azure:///$site-$m", networkInterfaces: [{subnetName: $c-nodes}]}
status: {ready: true, vmState: Succeeded}
---
{kind: Secret, metadata: {name: $m-azure-json}, lab: {owners: [AzureMachine/$m]}}
---
{kind: KubeadmConfig, metadata: {name: $m}, spec: {files: [{path: /etc/kubernetes/azure.json, contentFrom: {secret: {name: $m-azure-json, key: value}}}]}}
---
{kind: AzureMachineTemplate, metadata: {name: $c-control}, spec: {template: {spec: {vmSize: Standard_D2s_v5, osDisk: {osType: Linux}}}}}
---
{kind: AzureMachineTemplate, metadata: {name: workers}, spec: {template: {spec: {vmSize: Standard_D4s_v5, osDisk: {osType: Linux}}}}}
---
{kind: Secret, metadata: {name: workers-azure-json}, lab: {owners: [AzureMachineTemplate/workers], fate: common}}
---
# Its kind is deprecated, which is no news for a move that has none of it.
{kind: AzureManagedCluster, metadata: {name: retired}, spec: {}, lab: {fate: left}}
---
# Without the annotation, the operator logs in with the namespace's Secret.
kind: ResourceGroup
metadata: {name: $c-extra, finalizers: [serviceoperator.azure.com/finalizer]}
spec: {azureName: $c-extra, location: westeurope}
lab: {owners: [AzureCluster/$c], pause: serviceoperator.azure.com/reconcile-policy=skip}
---
{kind: Secret, metadata: {name: aso-credential}, lab: {fate: shared}}

format: 1
name: azure
description: Azure, with Azure Service Operator
references:
  - {annotation: serviceoperator.azure.com/credential-from, kind: Secret}
kinds:
  AzureCluster.infrastructure.cluster.x-k8s.io: &identified
    references:
      - {path: spec.identityRef, kind: AzureClusterIdentity.infrastructure.cluster.x-k8s.io}
  AzureManagedControlPlane.infrastructure.cluster.x-k8s.io: *identified
  "*.resources.azure.com": &operated
    pause: {annotation: serviceoperator.azure.com/reconcile-policy, value: skip}
    # The provider has to save the old policy first, or it would restore "skip" for good.
    pauseLast: true
    # These name what the operator writes, which need not exist yet.
    ignoreReferences: [spec.operatorSpec]
    references:
      # Without either, the operator falls back in silence on its own login.
      - {annotation: serviceoperator.azure.com/credential-from, default: aso-credential, kind: Secret}
  "*.network.azure.com": *operated
  "*.containerservice.azure.com": *operated
  "*.kubernetesconfiguration.azure.com": *operated
  "*.authorization.azure.com": *operated
  "*.compute.azure.com": *operated
  "*.containerregistry.azure.com": *operated
  "*.keyvault.azure.com": *operated
  "*.managedidentity.azure.com": *operated
  "*.storage.azure.com": *operated

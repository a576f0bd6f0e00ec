# Generated from the profile azure by `make generate`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: capi-pivot-source}
    patch: |-
      - op: add
        path: /rules/-
        value:
          apiGroups: [authorization.azure.com, compute.azure.com, containerregistry.azure.com, containerservice.azure.com, keyvault.azure.com, kubernetesconfiguration.azure.com, managedidentity.azure.com, network.azure.com, resources.azure.com, storage.azure.com]
          resources: ["*"]
          verbs: [get, patch, delete]
  - target: {kind: ClusterRole, name: capi-pivot-target}
    patch: |-
      - op: add
        path: /rules/-
        value:
          apiGroups: [authorization.azure.com, compute.azure.com, containerregistry.azure.com, containerservice.azure.com, keyvault.azure.com, kubernetesconfiguration.azure.com, managedidentity.azure.com, network.azure.com, resources.azure.com, storage.azure.com]
          resources: ["*"]
          verbs: [get, create, update, patch, delete]

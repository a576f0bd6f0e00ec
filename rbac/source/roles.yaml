# docs/permissions.md gives the reason for each rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-pivot-source
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io, addons.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io, controlplane.cluster.x-k8s.io,
      infrastructure.cluster.x-k8s.io, ipam.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, patch, delete]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, patch, delete]
  - apiGroups: [kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io, fluxcd.controlplane.io, argoproj.io]
    resources: [kustomizations, helmreleases, resourcesets, applications, applicationsets]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capi-pivot-source
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: capi-pivot-source}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-pivot-source-record
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capi-pivot-source-record
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-source-record}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}

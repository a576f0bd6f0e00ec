# docs/permissions.md gives the reason for each rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capi-pivot-target
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io, addons.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io, controlplane.cluster.x-k8s.io,
      infrastructure.cluster.x-k8s.io, ipam.cluster.x-k8s.io]
    resources: ["*"]
    verbs: [get, create, update, patch, delete]
  - apiGroups: [""]
    resources: [secrets, configmaps]
    verbs: [get, create, update, patch, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, create]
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
  name: capi-pivot-target
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: capi-pivot-target}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-pivot-target-record
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capi-pivot-target-record
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-target-record}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}

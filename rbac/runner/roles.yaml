# docs/permissions.md gives the reason for each rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-pivot-kubeconfigs
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [capi-pivot-source, capi-pivot-target]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capi-pivot-kubeconfigs
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-kubeconfigs}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}

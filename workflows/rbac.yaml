# docs/permissions.md gives the reason for each rule.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-pivot-argo
rules:
  - apiGroups: [argoproj.io]
    resources: [workflowtaskresults]
    verbs: [create, patch]
  - apiGroups: [argoproj.io]
    resources: [workflows]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capi-pivot-argo
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-argo}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}

# docs/permissions.md gives the reason for each rule.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capi-pivot-schedule
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-pivot-schedule
rules:
  - apiGroups: [tekton.dev]
    resources: [pipelineruns]
    verbs: [get, list, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capi-pivot-schedule
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-schedule}
subjects:
  - {kind: ServiceAccount, name: capi-pivot-schedule, namespace: capi-pivot}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capi-pivot-approval
rules:
  - apiGroups: [tekton.dev]
    resources: [pipelineruns, taskruns]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capi-pivot-approval
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-approval}
subjects:
  - {kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}

# Apply this to use hooks. It lets the steps start any run in this namespace, so it is not part of the install.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: capi-pivot-argo-hooks, namespace: capi-pivot}
rules:
  - {apiGroups: [argoproj.io], resources: [workflows], verbs: [create]}
  - {apiGroups: [argoproj.io], resources: [workflowtemplates], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: capi-pivot-argo-hooks, namespace: capi-pivot}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-argo-hooks}
subjects: [{kind: ServiceAccount, name: capi-pivot, namespace: capi-pivot}]
---
# The account for your hooks. Grant it what they need.
apiVersion: v1
kind: ServiceAccount
metadata: {name: capi-pivot-hook, namespace: capi-pivot}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: capi-pivot-hook, namespace: capi-pivot}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: capi-pivot-argo}
subjects: [{kind: ServiceAccount, name: capi-pivot-hook, namespace: capi-pivot}]

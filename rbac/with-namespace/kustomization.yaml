# The rights of --with-namespace. On the target they let the account grant any right in any namespace, so they are apart.
# kustomize passes over a patch whose target is absent, so this fits either side. docs/permissions.md has the reasons.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: ClusterRole, name: capi-pivot-source}
    patch: |-
      - op: add
        path: /rules/-
        value:
          apiGroups: ["", networking.k8s.io, rbac.authorization.k8s.io]
          resources: [serviceaccounts, resourcequotas, limitranges, networkpolicies, roles, rolebindings]
          verbs: [get]
  - target: {kind: ClusterRole, name: capi-pivot-target}
    patch: |-
      - op: add
        path: /rules/-
        value:
          apiGroups: ["", networking.k8s.io, rbac.authorization.k8s.io]
          resources: [serviceaccounts, resourcequotas, limitranges, networkpolicies, roles, rolebindings]
          verbs: [get, create, update, patch, delete]
      - op: add
        path: /rules/-
        value:
          apiGroups: [rbac.authorization.k8s.io]
          resources: [roles, clusterroles]
          verbs: [bind]
      - op: add
        path: /rules/-
        value:
          apiGroups: [rbac.authorization.k8s.io]
          resources: [roles]
          verbs: [escalate]
      - op: add
        path: /rules/-
        value:
          apiGroups: [""]
          resources: [namespaces]
          verbs: [patch]

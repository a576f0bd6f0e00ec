apiVersion: v1
kind: Namespace
metadata:
  name: capi-pivot
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capi-pivot

apiVersion: v1
kind: Namespace
metadata:
  name: capi-pivot
  labels:
    # Our containers meet restricted. Those that Tekton adds before v1.16 do not.
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: capi-pivot

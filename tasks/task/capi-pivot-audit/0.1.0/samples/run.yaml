# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-audit-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-audit}
  serviceAccountName: capi-pivot
  # A Task cannot set these itself. Without them a run is never tried again, and ends after an hour.
  retries: 2
  timeout: 30m
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}

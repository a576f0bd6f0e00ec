# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-run-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-run}
  serviceAccountName: capi-pivot
  # A Task cannot set these itself. Without them a run is never tried again, and ends after an hour.
  retries: 0
  timeout: 30m
  params:
    - {name: command, value: providers}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}

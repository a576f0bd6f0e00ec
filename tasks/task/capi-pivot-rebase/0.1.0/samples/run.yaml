# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-rebase-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-rebase}
  serviceAccountName: capi-pivot
  # A Task cannot set these itself. Without them a run is never tried again, and ends after an hour.
  retries: 2
  timeout: 24h
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: options, value: --class-map standard=standard-v2}

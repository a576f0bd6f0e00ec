# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-rebase-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-rebase}
  serviceAccountName: capi-pivot
  retries: 2 # A Task cannot set this or the timeout itself.
  timeout: 24h
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: options, value: --class-map standard=standard-v2}

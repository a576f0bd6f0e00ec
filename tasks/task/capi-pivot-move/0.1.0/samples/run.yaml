# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-move-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-move}
  serviceAccountName: capi-pivot
  retries: 2 # A Task cannot set this or the timeout itself.
  timeout: 2h
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}

# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-status-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-status}
  serviceAccountName: capi-pivot
  retries: 0 # A Task cannot set this or the timeout itself.
  timeout: 30m
  params:
    - {name: namespace, value: fleet}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}

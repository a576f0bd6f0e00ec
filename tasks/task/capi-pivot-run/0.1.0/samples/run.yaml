# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-run-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-run}
  serviceAccountName: capi-pivot
  retries: 2 # A Task cannot set this or the timeout itself.
  timeout: 30m
  params:
    - {name: command, value: providers}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}

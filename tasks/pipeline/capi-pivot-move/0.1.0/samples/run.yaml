# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata: {generateName: capi-pivot-move-, namespace: capi-pivot}
spec:
  pipelineRef: {name: capi-pivot-move}
  taskRunTemplate: {serviceAccountName: capi-pivot}
  # Without these, the run's own deadline would cancel the rollback too.
  timeouts: {pipeline: 2h30m, tasks: 2h, finally: 30m}
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}

# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata: {generateName: capi-pivot-, namespace: capi-pivot}
spec:
  pipelineRef: {name: capi-pivot}
  taskRunTemplate: {serviceAccountName: capi-pivot}
  # Without these, the run's own deadline would cancel the rollback too.
  timeouts: {pipeline: 4h, tasks: 3h30m, finally: 30m}
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}
    - {name: reason, value: CHG-1234}

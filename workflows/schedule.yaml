# Generated from catalog.yaml by `make generate`.
# Moves the labelled Clusters in a maintenance window. Set the window and the arguments, and then suspend: false.
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: capi-pivot-scheduled
spec:
  suspend: true
  schedules: ["0 2 * * 6"]
  timezone: Etc/UTC
  concurrencyPolicy: Forbid
  # A start that is missed by more than this is not made up.
  startingDeadlineSeconds: 60
  workflowSpec:
    workflowTemplateRef: {name: capi-pivot-move}
    # The length of the window. A move that is not committed by then is rolled back.
    activeDeadlineSeconds: 7200
    arguments:
      parameters:
        - {name: namespace, value: default}
        - {name: selector, value: capi-pivot=scheduled}
        - {name: to-kubeconfig-secret, value: capi-pivot-target}
        - {name: allow, value: empty}

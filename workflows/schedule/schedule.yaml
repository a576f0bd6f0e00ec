# Generated from catalog.yaml by `make generate`.
# Each night, moves the labelled Clusters that are ready, in batches. Set the window and the arguments, and then suspend: false.
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: capi-pivot-scheduled
spec:
  suspend: true
  schedules: ["0 2 * * *"]
  timezone: Etc/UTC
  concurrencyPolicy: Forbid
  # A start that is missed by more than this is not made up.
  startingDeadlineSeconds: 60
  workflowSpec:
    workflowTemplateRef: {name: capi-pivot-sweep}
    # The length of the window. A batch that is not committed by then is rolled back.
    activeDeadlineSeconds: 7200
    arguments:
      parameters:
        # The run fails until this has matched a Cluster.
        - {name: namespace, value: YOUR-NAMESPACE}
        - {name: selector, value: capi-pivot=scheduled}
        - {name: to-kubeconfig-secret, value: capi-pivot-target}
        # To move only what a change ticket covers, secret:NAME with its saved plan.
        - {name: plan, value: ""}
        - {name: batch, value: "5"}
        - {name: skip-unready, value: "true"}
        # The last batches have half an hour before the window ends.
        - {name: not-after, value: 90m}

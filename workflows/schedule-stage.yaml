# Generated from catalog.yaml by `make generate`.
# Brings a standby up to date, and writes nothing to the source. Set the namespace, and then suspend: false.
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: capi-pivot-stage
spec:
  suspend: true
  schedules: ["*/5 * * * *"]
  timezone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 240
  workflowSpec:
    workflowTemplateRef: {name: capi-pivot-run}
    activeDeadlineSeconds: 1800
    arguments:
      parameters:
        - {name: command, value: stage}
        - {name: namespace, value: YOUR-NAMESPACE}
        - {name: to-kubeconfig-secret, value: capi-pivot-target}
        - {name: options, value: --all}

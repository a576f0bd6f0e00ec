# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-run
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {workflows.argoproj.io/description: "Runs any command of pivot."}
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  arguments:
    parameters:
      - {name: command, description: "The command, such as providers or rollback."}
      - {name: namespace, value: "", description: "The namespace of the Clusters."}
      - {name: cluster, value: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
      - {name: reason, value: "", description: "Why, such as a ticket's number."}
      - {name: options, value: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
  templates:
    - name: run
      steps:
        - - name: run
            templateRef: {name: capi-pivot-steps, template: run}
            arguments:
              parameters:
                - {name: parameters, value: "{{workflow.parameters.json}}"}
                - {name: alone, value: "true"}
                - {name: declared, value: command}
                - {name: command, value: "{{workflow.parameters.command}}"}
                - {name: run-id, value: "{{=workflow.parameters.command == 'rollback' ? '' : workflow.uid}}"}
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-run}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-run}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-run}]
        gauge: {value: "{{workflow.duration}}"}

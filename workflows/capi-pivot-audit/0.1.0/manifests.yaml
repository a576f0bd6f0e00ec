# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-audit
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {workflows.argoproj.io/description: "Check that the target is whole, and whether the source can be switched off."}
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The namespace of the Clusters."}
      - {name: cluster, value: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
      - {name: reason, value: "", description: "Why, such as a ticket's number."}
      - {name: options, value: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
  templates:
    - name: run
      steps:
        - - name: audit
            templateRef: {name: capi-pivot-steps, template: audit}
            arguments:
              parameters:
                - {name: parameters, value: "{{workflow.parameters.json}}"}
                - {name: alone, value: "true"}
                - {name: run-id, value: ""}
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-audit}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-audit}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-audit}]
        gauge: {value: "{{workflow.duration}}"}

# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-sweep
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {workflows.argoproj.io/description: "Moves a fleet in batches, each with a commit of its own, on several pods at a time."}
spec:
  entrypoint: sweep
  onExit: end
  serviceAccountName: capi-pivot
  # A batch is one pod, so this many move at a time. A Workflow's own spec.parallelism replaces it.
  parallelism: 4
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The namespace of the Clusters."}
      - {name: cluster, value: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
      - {name: reason, value: "", description: "Why, such as a ticket's number."}
      - {name: options, value: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
      - {name: approval, value: "", description: "How long to wait for the plan's approval. Leave it empty to ask for none."}
  templates:
    - name: sweep
      dag:
        # The failure budget decides whether batches still start.
        failFast: false
        tasks:
          - name: plan
            templateRef: {name: capi-pivot-steps, template: plan}
            # Each step gets every parameter, so one that the form lacks counts as the flag of its name, or is refused.
            arguments: &arguments
              parameters:
                - &all {name: parameters, value: "{{workflow.parameters.json}}"}
                - &declared {name: declared, value: "approval"}
          - name: approval
            depends: plan.Succeeded
            templateRef: {name: capi-pivot-steps, template: approval}
            arguments: {parameters: [{name: duration, value: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}]}
          # What an earlier run has left open, and the canary.
          - name: first
            depends: approval.Succeeded
            templateRef: &part {name: capi-pivot-steps, template: move-part}
            arguments:
              parameters: [*all, *declared, {name: part, value: first}, {name: approved, value: "{{=workflow.parameters.approval == '' || lower(tasks.approval.outputs.parameters.approved) == 'yes' ? 'yes' : 'no'}}"}]
          - name: batch
            depends: plan.Succeeded && first.Succeeded
            withParam: "{{tasks.plan.outputs.parameters.parts}}"
            templateRef: *part
            arguments: {parameters: [*all, *declared, {name: part, value: "{{item}}"}]}
          # What belongs to no Cluster.
          - name: last
            depends: batch.Succeeded || batch.Skipped
            templateRef: *part
            arguments: {parameters: [*all, *declared, {name: part, value: last}]}
    # Rolls back each uncommitted batch whose pod did not finish, and reports on the wave.
    - name: end
      steps:
        - - {name: end-wave, templateRef: {name: capi-pivot-steps, template: end-wave}, arguments: *arguments}
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-sweep}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-sweep}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-sweep}]
        gauge: {value: "{{workflow.duration}}"}

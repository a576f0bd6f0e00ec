# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-bootstrap
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {workflows.argoproj.io/description: "Waits for a new Cluster, has your step install its providers, and moves the objects into it."}
spec:
  entrypoint: bootstrap
  onExit: undo
  serviceAccountName: capi-pivot
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The namespace of the Clusters."}
      - {name: cluster, value: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
      - {name: reason, value: "", description: "Why, such as a ticket's number."}
      - {name: options, value: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
      - {name: approval, value: "", description: "How long to wait for an approval before the commit, while both sides are paused. Without it, none is asked for."}
      - {name: install-image, description: The image of your step that installs the providers.}
      - {name: install-command, description: "Its command, as a JSON list."}
  templates:
    - name: bootstrap
      dag:
        tasks:
          - name: await-cluster
            templateRef: {name: capi-pivot-steps, template: await-cluster}
            # Each step gets every parameter, so one that the form lacks counts as the flag of its name, or is refused.
            arguments: &arguments
              parameters:
                - &all {name: parameters, value: "{{workflow.parameters.json}}"}
                - &declared {name: declared, value: "approval,install-image,install-command"}
          - name: install-providers
            depends: await-cluster.Succeeded
            templateRef: {name: capi-pivot-steps, template: install-providers}
            arguments:
              parameters: [*all, *declared, {name: install-image, value: "{{workflow.parameters.install-image}}"}, {name: install-command, value: "{{workflow.parameters.install-command}}"}]
          - {name: await-providers, depends: install-providers.Succeeded, templateRef: {name: capi-pivot-steps, template: await-providers}, arguments: *arguments}
          - {name: preflight, depends: await-providers.Succeeded, templateRef: {name: capi-pivot-steps, template: preflight}, arguments: *arguments}
          - {name: pause, depends: preflight.Succeeded, templateRef: {name: capi-pivot-steps, template: pause}, arguments: *arguments}
          - {name: copy, depends: pause.Succeeded, templateRef: {name: capi-pivot-steps, template: copy}, arguments: *arguments}
          - {name: reown, depends: copy.Succeeded, templateRef: {name: capi-pivot-steps, template: reown}, arguments: *arguments}
          - {name: patch-fields, depends: reown.Succeeded, templateRef: {name: capi-pivot-steps, template: patch-fields}, arguments: *arguments}
          - {name: verify, depends: patch-fields.Succeeded, templateRef: {name: capi-pivot-steps, template: verify}, arguments: *arguments}
          - name: approval
            depends: verify.Succeeded
            templateRef: {name: capi-pivot-steps, template: approval}
            arguments: {parameters: [{name: duration, value: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}]}
          - name: release
            depends: approval.Succeeded
            templateRef: {name: capi-pivot-steps, template: release}
            arguments:
              parameters: [*all, *declared, {name: approved, value: "{{=workflow.parameters.approval == '' || lower(tasks.approval.outputs.parameters.approved) == 'yes' ? 'yes' : 'no'}}"}]
          - {name: unpause, depends: release.Succeeded, templateRef: {name: capi-pivot-steps, template: unpause}, arguments: *arguments}
    # Rolls back an attempt that this run has opened and not committed.
    - name: undo
      steps:
        - - {name: rollback, when: "{{workflow.status}} != Succeeded", templateRef: {name: capi-pivot-steps, template: end-run}, arguments: *arguments}
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-bootstrap}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-bootstrap}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-bootstrap}]
        gauge: {value: "{{workflow.duration}}"}

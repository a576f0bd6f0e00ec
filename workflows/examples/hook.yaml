# A hook, for `--before-hook notice` or `--after-hook notice` in a run's options. Replace the image and the command.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: notice, namespace: capi-pivot}
spec:
  entrypoint: notice
  serviceAccountName: capi-pivot-hook
  arguments:
    parameters: [{name: when}, {name: move}, {name: clusters}, {name: reason}]
  templates:
    - name: notice
      container:
        image: capi-pivot:0.1.0
        command: [/pivot, version]
        env:
          - {name: WHEN, value: "{{workflow.parameters.when}}"}
          - {name: CLUSTERS, value: "{{workflow.parameters.clusters}}"}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      podSpecPatch: |
        initContainers: [{name: init, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
        containers: [{name: wait, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]

# A move with a step of your own between verify and release. Replace the template "mine".
# That step runs while both sides are paused. For a notice or a smoke test, use a hook.
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata:
  generateName: own-step-
  namespace: capi-pivot
spec:
  entrypoint: move
  onExit: undo
  serviceAccountName: capi-pivot
  arguments:
    parameters:
      - {name: namespace, value: fleet}
      - {name: cluster, value: edge-1}
  templates:
    - name: move
      steps:
        - - name: pause
            templateRef: {name: capi-pivot-steps, template: pause}
            arguments: &move
              parameters:
                # Each of the Workflow's parameters counts as the flag of its name, or is refused.
                - {name: parameters, value: "{{workflow.parameters.json}}"}
                - {name: to-kubeconfig-secret, value: capi-pivot-target}
        - - name: copy
            templateRef: {name: capi-pivot-steps, template: copy}
            arguments: *move
        - - name: reown
            templateRef: {name: capi-pivot-steps, template: reown}
            arguments: *move
        - - name: patch-fields
            templateRef: {name: capi-pivot-steps, template: patch-fields}
            arguments: *move
        - - name: verify
            templateRef: {name: capi-pivot-steps, template: verify}
            arguments: *move
        - - {name: mine, template: mine}
        - - name: release
            templateRef: {name: capi-pivot-steps, template: release}
            arguments: *move
        - - name: unpause
            templateRef: {name: capi-pivot-steps, template: unpause}
            arguments: *move
    - name: undo
      steps:
        - - name: rollback
            when: "{{workflow.status}} != Succeeded"
            templateRef: {name: capi-pivot-steps, template: rollback}
            arguments: *move
    # Both sides are paused and equal here. If this fails, the move is rolled back.
    - name: mine
      container:
        image: capi-pivot:0.1.0
        command: [/pivot, version]
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
      podSpecPatch: |
        initContainers: [{name: init, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]
        containers: [{name: wait, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]

# A move in one pod, made of StepActions, with a step of your own between verify and release. Replace the step "mine".
# That step runs while both sides are paused. For a notice or a smoke test, use a hook.
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata:
  generateName: own-step-
  namespace: capi-pivot
spec:
  taskRunTemplate: {serviceAccountName: capi-pivot}
  timeouts: {pipeline: 2h30m, tasks: 2h, finally: 30m}
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    # Any other flags, such as --dry-run. A param that you add reaches a StepAction only if you pass it below.
    - {name: options, value: ""}
  pipelineSpec:
    tasks:
      - name: move
        retries: 2
        taskSpec:
          steps:
            - name: pause
              ref: {name: capi-pivot-pause}
              params: &move
                - {name: namespace, value: $(params.namespace)}
                - {name: cluster, value: $(params.cluster)}
                - {name: options, value: $(params.options)}
                - {name: to-kubeconfig-secret, value: capi-pivot-target}
                - {name: run-id, value: $(context.pipelineRun.uid)}
                - {name: pipeline-run, value: $(context.pipelineRun.name)}
            - name: copy
              ref: {name: capi-pivot-copy}
              params: *move
            - name: reown
              ref: {name: capi-pivot-reown}
              params: *move
            - name: patch-fields
              ref: {name: capi-pivot-patch-fields}
              params: *move
            - name: verify
              ref: {name: capi-pivot-verify}
              params: *move
            # Both sides are paused and equal here. If this fails, the move is rolled back.
            - name: mine
              image: capi-pivot:0.1.0
              command: [/pivot, version]
              securityContext:
                runAsNonRoot: true
                runAsUser: 65532
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
            - name: release
              ref: {name: capi-pivot-release}
              params: *move
            - name: unpause
              ref: {name: capi-pivot-unpause}
              params: *move
    finally:
      - name: rollback
        when:
          - {input: $(tasks.move.status), operator: notin, values: [Succeeded]}
        taskRef: {name: capi-pivot-rollback}
        params: *move

# A hook, for `--before-hook notice` or `--after-hook notice` in a run's options. Replace the image and the command.
apiVersion: tekton.dev/v1
kind: Task
metadata: {name: notice, namespace: capi-pivot}
spec:
  params: [{name: when}, {name: move}, {name: clusters}, {name: reason}]
  steps:
    - name: notice
      image: capi-pivot:0.1.0
      command: [/pivot, version]
      env:
        - {name: WHEN, value: $(params.when)}
        - {name: CLUSTERS, value: $(params.clusters)}
      securityContext: {runAsNonRoot: true, runAsUser: 65532, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}

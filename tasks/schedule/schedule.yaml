# Generated from catalog.yaml by `make generate`.
# Each night, moves the labelled Clusters that are ready, in batches. Set the window and the params, and then suspend: false.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: capi-pivot-scheduled
spec:
  suspend: true
  schedule: "0 2 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        spec:
          serviceAccountName: capi-pivot-schedule
          restartPolicy: Never
          containers:
            - name: submit
              command: [/pivot, submit]
              image: capi-pivot:0.1.0
              imagePullPolicy: IfNotPresent
              securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
              resources: {requests: {cpu: 10m, memory: 64Mi}}
              env:
                - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
                - name: PIVOT_MANIFEST
                  value: |
                    apiVersion: tekton.dev/v1
                    kind: PipelineRun
                    metadata:
                      generateName: capi-pivot-scheduled-
                    spec:
                      pipelineRef: {name: capi-pivot-sweep}
                      taskRunTemplate: {serviceAccountName: capi-pivot}
                      # Without these, the run's own deadline would cancel the rollback too.
                      timeouts: {pipeline: 2h30m, tasks: 2h, finally: 30m}
                      params:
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

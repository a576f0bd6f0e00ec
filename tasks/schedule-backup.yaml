# Generated from catalog.yaml by `make generate`.
# Backs every namespace up into a volume, or into the store. Create the claim, set the recipient, and then suspend: false.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: capi-pivot-backup
spec:
  suspend: true
  schedule: "0 1 * * *"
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
                      generateName: capi-pivot-backup-
                    spec:
                      pipelineRef: {name: capi-pivot-backup}
                      taskRunTemplate:
                        serviceAccountName: capi-pivot
                        podTemplate: {securityContext: {fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch}}
                      workspaces:
                        - {name: backups, persistentVolumeClaim: {claimName: capi-pivot-backups}}
                      params:
                        - {name: recipient, value: YOUR-AGE-PUBLIC-KEY}
                        # For object storage, s3://bucket/prefix/ and how many backups to keep there. Then take out the workspaces.
                        - {name: store, value: ""}
                        - {name: keep, value: ""}
                        - {name: all-namespaces, value: "true"}
                        - {name: all, value: "true"}
                        - {name: allow, value: empty}

# Generated from catalog.yaml by `make generate`.
# Fails while a move has kept its Clusters paused for too long. It only reads. Set suspend: false.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: capi-pivot-watchdog
spec:
  suspend: true
  schedule: "*/5 * * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 240
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 240
      template:
        spec:
          serviceAccountName: capi-pivot
          restartPolicy: Never
          containers:
            - name: status
              command: [/pivot, status]
              image: capi-pivot:0.1.0
              imagePullPolicy: IfNotPresent
              securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
              resources: {requests: {cpu: 10m, memory: 128Mi}}
              env:
                - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
                - {name: PIVOT_FAIL_IF_PAUSED_OVER, value: 30m}

# Generated from catalog.yaml by `make generate`.
# Brings a standby up to date, and writes nothing to the source. Set the namespace, and then suspend: false.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: capi-pivot-stage
spec:
  suspend: true
  schedule: "*/5 * * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 240
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 1800
      template:
        spec:
          serviceAccountName: capi-pivot
          restartPolicy: Never
          containers:
            - name: stage
              command: [/pivot, stage]
              image: capi-pivot:0.1.0
              imagePullPolicy: IfNotPresent
              securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
              resources: {requests: {cpu: 100m, memory: 320Mi}}
              env:
                - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
                - {name: PIVOT_NAMESPACE, value: YOUR-NAMESPACE}
                - {name: PIVOT_TO_KUBECONFIG_SECRET, value: capi-pivot-target}

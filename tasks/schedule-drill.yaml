# Generated from catalog.yaml by `make generate`.
# Each night, proves that the newest backup would restore on the standby. It writes nothing. Set the store, and then suspend: false.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: capi-pivot-drill
spec:
  suspend: true
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: 3600
      template:
        spec:
          serviceAccountName: capi-pivot
          restartPolicy: Never
          containers:
            - name: drill
              command: [/pivot, drill]
              image: capi-pivot:0.1.0
              imagePullPolicy: IfNotPresent
              securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
              resources: {requests: {cpu: 100m, memory: 320Mi}}
              envFrom: [{secretRef: {name: capi-pivot-s3, optional: true}}]
              env:
                - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
                - {name: PIVOT_FROM_FILE, value: "s3://YOUR-BUCKET/"}
                - {name: PIVOT_IDENTITY_KEY, valueFrom: {secretKeyRef: {name: capi-pivot-backup-key, key: identity, optional: true}}}
                - {name: PIVOT_MAX_AGE, value: 24h}
                - {name: PIVOT_TO_KUBECONFIG_SECRET, value: capi-pivot-target}
                - {name: PIVOT_RETRY_LIMIT, value: "2"}

# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {generateName: capi-pivot-drill-, namespace: capi-pivot}
spec:
  taskRef: {name: capi-pivot-drill}
  serviceAccountName: capi-pivot
  retries: 2 # A Task cannot set this or the timeout itself.
  timeout: 30m
  # The group makes a fresh volume writable. Without the policy, each later mount would open the backups to that group.
  podTemplate: {securityContext: {fsGroup: 65532, fsGroupChangePolicy: OnRootMismatch}}
  workspaces: [{name: backups, persistentVolumeClaim: {claimName: capi-pivot-backups}}]
  params:
    - {name: namespace, value: fleet}
    - {name: cluster, value: edge-1}
    - {name: to-kubeconfig-secret, value: capi-pivot-target}
    - {name: file, value: edge-1.tar.gz.age}

# One more schedule, with its own window, selection and target. Copy this folder for each.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../schedule]
nameSuffix: -east
images:
  - name: capi-pivot
    newName: capi-pivot
patches:
  - patch: |-
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: capi-pivot-scheduled, namespace: capi-pivot}
      spec:
        suspend: false
        schedule: "0 4 * * *"
        jobTemplate:
          spec:
            template:
              spec:
                containers:
                  - name: submit
                    env:
                      - name: PIVOT_MANIFEST
                        value: |
                          apiVersion: tekton.dev/v1
                          kind: PipelineRun
                          metadata: {generateName: capi-pivot-scheduled-east-}
                          spec:
                            pipelineRef: {name: capi-pivot-sweep}
                            taskRunTemplate: {serviceAccountName: capi-pivot}
                            timeouts: {pipeline: 2h30m, tasks: 2h, finally: 30m}
                            params:
                              - {name: to-kubeconfig-secret, value: capi-pivot-east}
                              - {name: options, value: "--plan secret:chg-1042 --not-after 90m"}

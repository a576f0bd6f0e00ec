# One more schedule, with its own window, selection and target. Copy this folder for each.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../schedule]
nameSuffix: -east
patches:
  - patch: |-
      apiVersion: argoproj.io/v1alpha1
      kind: CronWorkflow
      metadata: {name: capi-pivot-scheduled, namespace: capi-pivot}
      spec:
        suspend: false
        schedules: ["0 4 * * *"]
        workflowSpec:
          arguments:
            parameters:
              - {name: to-kubeconfig-secret, value: capi-pivot-east}
              - {name: options, value: "--plan secret:chg-1042 --not-after 90m"}

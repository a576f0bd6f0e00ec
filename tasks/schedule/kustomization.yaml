# Generated from catalog.yaml by `make generate`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capi-pivot
resources: [schedule.yaml]

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capi-pivot
resources: [../account, roles.yaml]

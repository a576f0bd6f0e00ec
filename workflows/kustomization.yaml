# Generated from catalog.yaml by `make generate`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: capi-pivot
resources:
  - ../rbac/runner
  - rbac.yaml
  - schedule
  - schedule-backup.yaml
  - schedule-drill.yaml
  - schedule-stage.yaml
  - schedule-watchdog.yaml
  - capi-pivot/0.1.0/manifests.yaml
  - capi-pivot-steps/0.1.0/manifests.yaml
  - capi-pivot-sweep/0.1.0/manifests.yaml
  - capi-pivot-move/0.1.0/manifests.yaml
  - capi-pivot-bootstrap/0.1.0/manifests.yaml
  - capi-pivot-run/0.1.0/manifests.yaml
  - capi-pivot-dry-run/0.1.0/manifests.yaml
  - capi-pivot-unpause/0.1.0/manifests.yaml
  - capi-pivot-rollback/0.1.0/manifests.yaml
  - capi-pivot-status/0.1.0/manifests.yaml
  - capi-pivot-audit/0.1.0/manifests.yaml
  - capi-pivot-unfence/0.1.0/manifests.yaml
  - capi-pivot-rebase/0.1.0/manifests.yaml
  - capi-pivot-backup/0.1.0/manifests.yaml
  - capi-pivot-restore/0.1.0/manifests.yaml
  - capi-pivot-drill/0.1.0/manifests.yaml
# To use your own registry, set newName here.
images:
  - name: capi-pivot
    newName: capi-pivot
  # For another pull policy, set newName here.
  - name: IfNotPresent
    newName: IfNotPresent
configurations: [image-fields.yaml]

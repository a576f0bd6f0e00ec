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
  - pipeline/capi-pivot-backup/0.1.0/capi-pivot-backup.yaml
  - pipeline/capi-pivot-bootstrap/0.1.0/capi-pivot-bootstrap.yaml
  - pipeline/capi-pivot-move/0.1.0/capi-pivot-move.yaml
  - pipeline/capi-pivot-sweep/0.1.0/capi-pivot-sweep.yaml
  - pipeline/capi-pivot/0.1.0/capi-pivot.yaml
  - stepaction/capi-pivot-audit/0.1.0/capi-pivot-audit.yaml
  - stepaction/capi-pivot-backup/0.1.0/capi-pivot-backup.yaml
  - stepaction/capi-pivot-copy/0.1.0/capi-pivot-copy.yaml
  - stepaction/capi-pivot-drill/0.1.0/capi-pivot-drill.yaml
  - stepaction/capi-pivot-move/0.1.0/capi-pivot-move.yaml
  - stepaction/capi-pivot-patch-fields/0.1.0/capi-pivot-patch-fields.yaml
  - stepaction/capi-pivot-pause/0.1.0/capi-pivot-pause.yaml
  - stepaction/capi-pivot-preflight/0.1.0/capi-pivot-preflight.yaml
  - stepaction/capi-pivot-rebase/0.1.0/capi-pivot-rebase.yaml
  - stepaction/capi-pivot-release/0.1.0/capi-pivot-release.yaml
  - stepaction/capi-pivot-reown/0.1.0/capi-pivot-reown.yaml
  - stepaction/capi-pivot-restore/0.1.0/capi-pivot-restore.yaml
  - stepaction/capi-pivot-rollback/0.1.0/capi-pivot-rollback.yaml
  - stepaction/capi-pivot-status/0.1.0/capi-pivot-status.yaml
  - stepaction/capi-pivot-unfence/0.1.0/capi-pivot-unfence.yaml
  - stepaction/capi-pivot-unpause/0.1.0/capi-pivot-unpause.yaml
  - stepaction/capi-pivot-verify/0.1.0/capi-pivot-verify.yaml
  - task/capi-pivot-audit/0.1.0/capi-pivot-audit.yaml
  - task/capi-pivot-backup/0.1.0/capi-pivot-backup.yaml
  - task/capi-pivot-copy/0.1.0/capi-pivot-copy.yaml
  - task/capi-pivot-drill/0.1.0/capi-pivot-drill.yaml
  - task/capi-pivot-install-providers/0.1.0/capi-pivot-install-providers.yaml
  - task/capi-pivot-move/0.1.0/capi-pivot-move.yaml
  - task/capi-pivot-patch-fields/0.1.0/capi-pivot-patch-fields.yaml
  - task/capi-pivot-pause/0.1.0/capi-pivot-pause.yaml
  - task/capi-pivot-preflight/0.1.0/capi-pivot-preflight.yaml
  - task/capi-pivot-rebase/0.1.0/capi-pivot-rebase.yaml
  - task/capi-pivot-release/0.1.0/capi-pivot-release.yaml
  - task/capi-pivot-reown/0.1.0/capi-pivot-reown.yaml
  - task/capi-pivot-restore/0.1.0/capi-pivot-restore.yaml
  - task/capi-pivot-rollback/0.1.0/capi-pivot-rollback.yaml
  - task/capi-pivot-run/0.1.0/capi-pivot-run.yaml
  - task/capi-pivot-status/0.1.0/capi-pivot-status.yaml
  - task/capi-pivot-unfence/0.1.0/capi-pivot-unfence.yaml
  - task/capi-pivot-unpause/0.1.0/capi-pivot-unpause.yaml
  - task/capi-pivot-verify/0.1.0/capi-pivot-verify.yaml
# To use your own registry, set newName here.
images:
  - name: capi-pivot
    newName: capi-pivot
  # For another pull policy, set newName here.
  - name: IfNotPresent
    newName: IfNotPresent
configurations: [image-fields.yaml]

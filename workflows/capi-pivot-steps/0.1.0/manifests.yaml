# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-steps
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {workflows.argoproj.io/description: "One template for each step, for use by templateRef."}
spec:
  templates:
    # A templateRef leaves this spec behind, so each template has its own account and security context. They all take after this one.
    - name: run
      <<: &step
        # Exit 3, 4 and 5 need a person. Anything else may pass, as when the pod was killed.
        retryStrategy: {limit: 3, retryPolicy: Always, expression: "!(lastRetry.exitCode in ['3', '4', '5'])", backoff: {duration: 2s, factor: 3, cap: 2m}}
        serviceAccountName: capi-pivot
        securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
        volumes: [{name: scratch, emptyDir: {}}]
        # Argo's own containers run as the step's user, or they could not read a backup.
        podSpecPatch: |
          {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
           "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      inputs: &inputs
        parameters: &parameters
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: reason, default: ""}
          - {name: options, default: ""}
          # A rollback undoes only what this run has opened. Leave it empty for one that undoes any.
          - {name: run-id, default: "{{workflow.uid}}"}
          # Our Workflows pass all their parameters as JSON, and declare those that are no flags.
          - {name: parameters, default: ""}
          - {name: declared, default: ""}
          - {name: alone, default: ""}
          - {name: command, default: ""}
          - {name: install-image, default: ""}
          - {name: install-command, default: "[]"}
          # Argo drops an argument that is not listed. Each of these counts as the flag of its name, or is refused.
          - {name: kubeconfig, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion, default: ""}
          - {name: conversion-yaml, default: ""}
          - {name: profile, default: ""}
          - {name: profile-yaml, default: ""}
          - {name: drop-manager, default: ""}
          - {name: ignore-field, default: ""}
          - {name: strict, default: ""}
          - {name: suspend-gitops, default: ""}
          - {name: allow, default: ""}
          - {name: name, default: ""}
          - {name: record-namespace, default: ""}
          - {name: lease, default: ""}
          - {name: wait, default: ""}
          - {name: settle, default: ""}
          - {name: concurrency, default: ""}
          - {name: dry-run, default: ""}
          - {name: save-plan, default: ""}
          - {name: plan, default: ""}
          - {name: batch, default: ""}
          - {name: max-clusters, default: ""}
          - {name: skip-unready, default: ""}
          - {name: not-after, default: ""}
          - {name: failure-budget, default: ""}
          - {name: parallel, default: ""}
          - {name: part, default: ""}
          - {name: to-directory, default: ""}
          - {name: to-file, default: ""}
          - {name: backup, default: ""}
          - {name: recipient, default: ""}
          - {name: keep, default: ""}
          - {name: store, default: ""}
          - {name: s3-ca, default: ""}
          - {name: max-age, default: ""}
          - {name: no-pause, default: ""}
          - {name: from-directory, default: ""}
          - {name: from-file, default: ""}
          - {name: identity, default: ""}
          - {name: identity-key, default: ""}
          - {name: follow, default: ""}
          - {name: rebase, default: ""}
          - {name: no-rollback, default: ""}
          - {name: source-lost, default: ""}
          - {name: close, default: ""}
          - {name: target-lost, default: ""}
          - {name: fail-if-paused-over, default: ""}
          - {name: approved, default: ""}
          - {name: before-hook, default: ""}
          - {name: after-hook, default: ""}
          - {name: output, default: ""}
          - {name: v, default: ""}
          - {name: hide-api-warnings, default: ""}
      outputs: &outputs
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      container:
        command: [/pivot, "{{inputs.parameters.command}}"]
        <<: &container
          image: capi-pivot:0.1.0
          imagePullPolicy: IfNotPresent
          securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
          resources: {requests: {cpu: 100m, memory: 320Mi}}
          volumeMounts: [{name: scratch, mountPath: /scratch}]
        envFrom: &store [{secretRef: {name: capi-pivot-s3, optional: true}}]
        env: &with-key
          - &given {name: PIVOT_PARAMETERS, value: "{{inputs.parameters}}"}
          - &declared {name: PIVOT_DECLARED, value: "run-id,declared,alone,command,install-image,install-command"}
          - &alone {name: PIVOT_ALONE, value: "{{inputs.parameters.alone}}"}
          - &run {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - &workflow {name: PIVOT_WORKFLOW, value: "{{workflow.name}}"}
          - &selection {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - &message {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - &summary {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - &progress {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - {name: PIVOT_IDENTITY_KEY, valueFrom: {secretKeyRef: {name: capi-pivot-backup-key, key: identity, optional: true}}}
    # Your step of a bootstrap pivot. The kubeconfig that it gets stays in memory.
    - name: install-providers
      inputs: *inputs
      serviceAccountName: capi-pivot
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}]
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}},
                        {"name": "main", "command": {{inputs.parameters.install-command}} }]}
      initContainers:
        - name: kubeconfig
          <<: *container
          command: [/pivot, await-cluster, --kubeconfig-file=/scratch/kubeconfig, --progress-file=]
          env: &env [*given, *declared, *alone, *run, *workflow, *selection, *message, *summary, *progress]
      container:
        image: "{{inputs.parameters.install-image}}"
        command: [replaced-by-install-command]
        securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
        resources: {requests: {cpu: 100m, memory: 320Mi}}
        volumeMounts: [{name: scratch, mountPath: /scratch}]
        envFrom: [{secretRef: {name: capi-pivot-install, optional: true}}]
        env: [{name: KUBECONFIG, value: /scratch/kubeconfig}, {name: HOME, value: /scratch}, {name: TMPDIR, value: /scratch}]
    # Select the objects and check them against the target.
    - name: preflight
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, preflight], env: *env, envFrom: *store}
    # Open the record, and pause the Clusters on the source.
    - name: pause
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, pause], env: *env}
    # Create paused copies on the target.
    - name: copy
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, copy], env: *env}
    # Set the copies' remaining owner references.
    - name: reown
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, reown], env: *env}
    # Put the copies' status and managedFields back.
    - name: patch-fields
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, patch-fields], env: *env}
    # Compare both sides afresh.
    - name: verify
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, verify], env: *env}
    # Verify once more, commit, and delete the originals.
    - name: release
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, release], env: *env, envFrom: *store}
    # Wake the Clusters on the target.
    - name: unpause
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, unpause], env: *env}
    # Run the whole move in one pod, and roll it back if it gives up before the commit.
    - name: move
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, move], env: *env, envFrom: *store}
    # Show the batches that a wave would move.
    - name: plan
      <<: *step
      inputs: *inputs
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
          - {name: parts, valueFrom: {path: /scratch/parts, default: "[]"}}
      container: {<<: *container, command: [/pivot, plan, --save, --parts-file=/scratch/parts], env: *env, envFrom: *store}
    # Undo a move that has not been committed, a wave's open batches, or a rebase.
    - name: rollback
      <<: *step
      inputs: *inputs
      outputs:
        parameters:
          - {name: summary, globalName: pivot-rollback-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-rollback-message, valueFrom: {path: /dev/termination-log, default: ""}}
      container: {<<: *container, command: [/pivot, rollback], env: *env}
    # Show each wave and each move, and what to run next.
    - name: status
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, status], env: *env}
    # Check that the target is whole, and whether the source can be switched off.
    - name: audit
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, audit], env: *env}
    # Let the source create a Cluster again that has been moved away.
    - name: unfence
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, unfence], env: *env}
    # Change Clusters' class and variables in place, a batch at a time.
    - name: rebase
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, rebase], env: *env}
    # Write the selected objects to one encrypted file.
    - name: backup
      <<: *step
      inputs: *inputs
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
        artifacts: [{name: backup, globalName: pivot-backup, path: /scratch/backup.tar.gz.age, archive: {none: {}}, optional: true}]
      container: {<<: *container, command: [/pivot, backup, --to-file=/scratch/backup.tar.gz.age, --require-encryption], env: *env, envFrom: *store}
    # Restore a backup, and leave its Clusters paused until unpause.
    - name: restore
      <<: *step
      inputs: {parameters: *parameters, artifacts: [{name: backup, path: /scratch/backup.tar.gz.age, optional: true}]}
      outputs: *outputs
      container: {<<: *container, command: [/pivot, restore, --from-file=/scratch/backup.tar.gz.age], env: *with-key, envFrom: *store}
    # Prove that the newest backup is recent, and would restore.
    - name: drill
      <<: *step
      inputs: {parameters: *parameters, artifacts: [{name: backup, path: /scratch/backup.tar.gz.age, optional: true}]}
      outputs: *outputs
      container: {<<: *container, command: [/pivot, drill, --from-file=/scratch/backup.tar.gz.age], env: *with-key, envFrom: *store}
    # Wait until the new Cluster is provisioned and answers.
    - name: await-cluster
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, await-cluster], env: *env}
    # Wait until the target has the providers that the move needs.
    - name: await-providers
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, await-providers], env: *env}
    # Move one part of a wave's stored plan.
    - name: move-part
      <<: *step
      inputs: *inputs
      outputs: *outputs
      container: {<<: *container, command: [/pivot, move-part], env: *env, envFrom: *store}
    # Undo the batches that a run has left open, and report on its wave.
    - name: end-wave
      <<: *step
      inputs: *inputs
      outputs:
        parameters:
          - {name: summary, globalName: pivot-wave-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-wave-message, valueFrom: {path: /dev/termination-log, default: ""}}
      container: {<<: *container, command: [/pivot, end-wave], env: *env}
    # Roll back what a run has left uncommitted, and delete its plan.
    - name: end-run
      <<: *step
      inputs: *inputs
      outputs:
        parameters:
          - {name: summary, globalName: pivot-rollback-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-rollback-message, valueFrom: {path: /dev/termination-log, default: ""}}
      container: {<<: *container, command: [/pivot, end-run], env: *env}
    - name: approval
      inputs:
        parameters:
          - {name: duration, default: 30m}
          - {name: approved, default: "no", enum: ["no", "yes"], description: "Go on, up to the deletion of the originals?"}
      outputs:
        parameters:
          - {name: approved, valueFrom: {supplied: {}, default: "no"}}
          # Argo's UI sends every input back as an output.
          - {name: duration, valueFrom: {supplied: {}, default: ""}}
      suspend: {duration: "{{inputs.parameters.duration}}"}

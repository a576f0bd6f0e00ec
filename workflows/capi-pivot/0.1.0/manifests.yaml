# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-steps
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "One template for each step of a move, for use by templateRef."
spec:
  templates:
    - name: preflight
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, preflight]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: pause
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, pause]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: copy
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, copy]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: reown
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, reown]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: patch-fields
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, patch-fields]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: verify
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, verify]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: release
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: approved, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, release]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_APPROVED, value: "{{inputs.parameters.approved}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: unpause
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: source-lost, default: ""}
          - {name: close, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, unpause]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_SOURCE_LOST, value: "{{inputs.parameters.source-lost}}"}
          - {name: PIVOT_CLOSE, value: "{{inputs.parameters.close}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: move
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: no-rollback, default: ""}
          - {name: batch, default: ""}
          - {name: max-clusters, default: ""}
          - {name: skip-unready, default: ""}
          - {name: not-after, default: ""}
          - {name: failure-budget, default: ""}
          - {name: parallel, default: ""}
          - {name: backup, default: ""}
          - {name: recipient, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, move]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_NO_ROLLBACK, value: "{{inputs.parameters.no-rollback}}"}
          - {name: PIVOT_BATCH, value: "{{inputs.parameters.batch}}"}
          - {name: PIVOT_MAX_CLUSTERS, value: "{{inputs.parameters.max-clusters}}"}
          - {name: PIVOT_SKIP_UNREADY, value: "{{inputs.parameters.skip-unready}}"}
          - {name: PIVOT_NOT_AFTER, value: "{{inputs.parameters.not-after}}"}
          - {name: PIVOT_FAILURE_BUDGET, value: "{{inputs.parameters.failure-budget}}"}
          - {name: PIVOT_PARALLEL, value: "{{inputs.parameters.parallel}}"}
          - {name: PIVOT_BACKUP, value: "{{inputs.parameters.backup}}"}
          - {name: PIVOT_RECIPIENT, value: "{{inputs.parameters.recipient}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: plan
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: batch, default: ""}
          - {name: max-clusters, default: ""}
          - {name: skip-unready, default: ""}
          - {name: not-after, default: ""}
          - {name: failure-budget, default: ""}
          - {name: parallel, default: ""}
          - {name: backup, default: ""}
          - {name: recipient, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
          - {name: parts, valueFrom: {path: /scratch/parts, default: "[]"}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, plan]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_BATCH, value: "{{inputs.parameters.batch}}"}
          - {name: PIVOT_MAX_CLUSTERS, value: "{{inputs.parameters.max-clusters}}"}
          - {name: PIVOT_SKIP_UNREADY, value: "{{inputs.parameters.skip-unready}}"}
          - {name: PIVOT_NOT_AFTER, value: "{{inputs.parameters.not-after}}"}
          - {name: PIVOT_FAILURE_BUDGET, value: "{{inputs.parameters.failure-budget}}"}
          - {name: PIVOT_PARALLEL, value: "{{inputs.parameters.parallel}}"}
          - {name: PIVOT_BACKUP, value: "{{inputs.parameters.backup}}"}
          - {name: PIVOT_RECIPIENT, value: "{{inputs.parameters.recipient}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - {name: PIVOT_SAVE, value: "true"}
          - {name: PIVOT_PARTS_FILE, value: "/scratch/parts"}
    - name: rollback
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: source-lost, default: ""}
          - {name: target-lost, default: ""}
          - {name: rebase, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-rollback-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-rollback-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, rollback]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_SOURCE_LOST, value: "{{inputs.parameters.source-lost}}"}
          - {name: PIVOT_TARGET_LOST, value: "{{inputs.parameters.target-lost}}"}
          - {name: PIVOT_REBASE, value: "{{inputs.parameters.rebase}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: status
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: fail-if-paused-over, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, status]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_FAIL_IF_PAUSED_OVER, value: "{{inputs.parameters.fail-if-paused-over}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: audit
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: source-lost, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, audit]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_SOURCE_LOST, value: "{{inputs.parameters.source-lost}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: unfence
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, unfence]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: rebase
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: batch, default: ""}
          - {name: max-clusters, default: ""}
          - {name: skip-unready, default: ""}
          - {name: not-after, default: ""}
          - {name: failure-budget, default: ""}
          - {name: parallel, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, rebase]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_BATCH, value: "{{inputs.parameters.batch}}"}
          - {name: PIVOT_MAX_CLUSTERS, value: "{{inputs.parameters.max-clusters}}"}
          - {name: PIVOT_SKIP_UNREADY, value: "{{inputs.parameters.skip-unready}}"}
          - {name: PIVOT_NOT_AFTER, value: "{{inputs.parameters.not-after}}"}
          - {name: PIVOT_FAILURE_BUDGET, value: "{{inputs.parameters.failure-budget}}"}
          - {name: PIVOT_PARALLEL, value: "{{inputs.parameters.parallel}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: backup
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: recipient, default: ""}
          - {name: no-pause, default: ""}
          - {name: store, default: ""}
          - {name: keep, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        artifacts:
          - {name: backup, globalName: pivot-backup, path: /scratch/backup.tar.gz.age, archive: {none: {}}, optional: true}
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, backup]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_RECIPIENT, value: "{{inputs.parameters.recipient}}"}
          - {name: PIVOT_NO_PAUSE, value: "{{inputs.parameters.no-pause}}"}
          - {name: PIVOT_STORE, value: "{{inputs.parameters.store}}"}
          - {name: PIVOT_KEEP, value: "{{inputs.parameters.keep}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - {name: PIVOT_TO_FILE, value: "/scratch/backup.tar.gz.age"}
          - {name: PIVOT_REQUIRE_ENCRYPTION, value: "true"}
    - name: restore
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: no-rollback, default: ""}
          - {name: store, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
        artifacts:
          - {name: backup, path: /scratch/backup.tar.gz.age, optional: true}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, restore]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_NO_ROLLBACK, value: "{{inputs.parameters.no-rollback}}"}
          - {name: PIVOT_STORE, value: "{{inputs.parameters.store}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - {name: PIVOT_FROM_FILE, value: "/scratch/backup.tar.gz.age"}
          - name: PIVOT_IDENTITY_KEY
            valueFrom: {secretKeyRef: {name: capi-pivot-backup-key, key: identity, optional: true}}
    - name: drill
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: store, default: ""}
          - {name: max-age, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
        artifacts:
          - {name: backup, path: /scratch/backup.tar.gz.age, optional: true}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, drill]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_STORE, value: "{{inputs.parameters.store}}"}
          - {name: PIVOT_MAX_AGE, value: "{{inputs.parameters.max-age}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - {name: PIVOT_FROM_FILE, value: "/scratch/backup.tar.gz.age"}
          - name: PIVOT_IDENTITY_KEY
            valueFrom: {secretKeyRef: {name: capi-pivot-backup-key, key: identity, optional: true}}
    - name: await-cluster
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, await-cluster]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: await-providers
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, await-providers]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: move-part
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: part, default: ""}
          - {name: approved, default: ""}
          - {name: backup, default: ""}
          - {name: recipient, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, move-part]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_PART, value: "{{inputs.parameters.part}}"}
          - {name: PIVOT_APPROVED, value: "{{inputs.parameters.approved}}"}
          - {name: PIVOT_BACKUP, value: "{{inputs.parameters.backup}}"}
          - {name: PIVOT_RECIPIENT, value: "{{inputs.parameters.recipient}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: end-wave
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - {name: run-id, default: "{{workflow.uid}}"}
      outputs:
        parameters:
          - {name: summary, globalName: pivot-wave-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-wave-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 2
        retryPolicy: Always
        expression: "!(lastRetry.exitCode in ['3', '4', '5'])"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, end-wave]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
          - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
          - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
          - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
          - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
          - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
          - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
          - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
          - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
          - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
          - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
          - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
          - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
          - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
          - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
          - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
          - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
          - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
          - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
          - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
          - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
          - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
          - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
          - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
          - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
          - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
          - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
          - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
          - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
          - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
          - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
          - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
          - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
          - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_RUN_ID, value: "{{inputs.parameters.run-id}}"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
          - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: approval
      inputs:
        parameters:
          - {name: duration, default: 30m}
          - {name: approved, default: "no", enum: ["no", "yes"], description: "Commit the move and delete the originals?"}
      outputs:
        parameters:
          - {name: approved, valueFrom: {supplied: {}, default: "no"}}
          # Argo's UI sends every input back as an output.
          - {name: duration, valueFrom: {supplied: {}, default: ""}}
      suspend: {duration: "{{inputs.parameters.duration}}"}
    - name: install-providers
      inputs:
        parameters:
          - {name: namespace, default: ""}
          - {name: cluster, default: ""}
          - {name: selector, default: ""}
          - {name: all, default: ""}
          - {name: all-namespaces, default: ""}
          - {name: kubeconfig-secret, default: ""}
          - {name: kubeconfig-context, default: ""}
          - {name: to-kubeconfig-secret, default: ""}
          - {name: to-kubeconfig-context, default: ""}
          - {name: to-in-cluster, default: ""}
          - {name: to-cluster, default: ""}
          - {name: to-namespace, default: ""}
          - {name: with-namespace, default: ""}
          - {name: keep-status, default: ""}
          - {name: include-kind, default: ""}
          - {name: abandon-kind, default: ""}
          - {name: include, default: ""}
          - {name: exclude, default: ""}
          - {name: class-map, default: ""}
          - {name: conversion-yaml, default: ""}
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
          - {name: reason, default: ""}
          - {name: output, default: ""}
          - {name: hide-api-warnings, default: ""}
          - {name: v, default: ""}
          - name: install-image
          - name: install-command
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}},
                        {"name": "main", "command": {{inputs.parameters.install-command}} }]}
      initContainers:
        - name: kubeconfig
          image: capi-pivot:0.1.0
          imagePullPolicy: IfNotPresent
          command: [/pivot, await-cluster]
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          resources:
            requests: {cpu: 100m, memory: 320Mi}
          volumeMounts:
            - {name: scratch, mountPath: /scratch}
          env:
            - {name: PIVOT_NAMESPACE, value: "{{inputs.parameters.namespace}}"}
            - {name: PIVOT_CLUSTER, value: "{{inputs.parameters.cluster}}"}
            - {name: PIVOT_SELECTOR, value: "{{inputs.parameters.selector}}"}
            - {name: PIVOT_ALL, value: "{{inputs.parameters.all}}"}
            - {name: PIVOT_ALL_NAMESPACES, value: "{{inputs.parameters.all-namespaces}}"}
            - {name: PIVOT_KUBECONFIG_SECRET, value: "{{inputs.parameters.kubeconfig-secret}}"}
            - {name: PIVOT_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.kubeconfig-context}}"}
            - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{inputs.parameters.to-kubeconfig-secret}}"}
            - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: "{{inputs.parameters.to-kubeconfig-context}}"}
            - {name: PIVOT_TO_IN_CLUSTER, value: "{{inputs.parameters.to-in-cluster}}"}
            - {name: PIVOT_TO_CLUSTER, value: "{{inputs.parameters.to-cluster}}"}
            - {name: PIVOT_TO_NAMESPACE, value: "{{inputs.parameters.to-namespace}}"}
            - {name: PIVOT_WITH_NAMESPACE, value: "{{inputs.parameters.with-namespace}}"}
            - {name: PIVOT_KEEP_STATUS, value: "{{inputs.parameters.keep-status}}"}
            - {name: PIVOT_INCLUDE_KIND, value: "{{inputs.parameters.include-kind}}"}
            - {name: PIVOT_ABANDON_KIND, value: "{{inputs.parameters.abandon-kind}}"}
            - {name: PIVOT_INCLUDE, value: "{{inputs.parameters.include}}"}
            - {name: PIVOT_EXCLUDE, value: "{{inputs.parameters.exclude}}"}
            - {name: PIVOT_CLASS_MAP, value: "{{inputs.parameters.class-map}}"}
            - {name: PIVOT_CONVERSION_YAML, value: "{{inputs.parameters.conversion-yaml}}"}
            - {name: PIVOT_PROFILE_YAML, value: "{{inputs.parameters.profile-yaml}}"}
            - {name: PIVOT_DROP_MANAGER, value: "{{inputs.parameters.drop-manager}}"}
            - {name: PIVOT_IGNORE_FIELD, value: "{{inputs.parameters.ignore-field}}"}
            - {name: PIVOT_STRICT, value: "{{inputs.parameters.strict}}"}
            - {name: PIVOT_SUSPEND_GITOPS, value: "{{inputs.parameters.suspend-gitops}}"}
            - {name: PIVOT_ALLOW, value: "{{inputs.parameters.allow}}"}
            - {name: PIVOT_NAME, value: "{{inputs.parameters.name}}"}
            - {name: PIVOT_RECORD_NAMESPACE, value: "{{inputs.parameters.record-namespace}}"}
            - {name: PIVOT_LEASE, value: "{{inputs.parameters.lease}}"}
            - {name: PIVOT_WAIT, value: "{{inputs.parameters.wait}}"}
            - {name: PIVOT_SETTLE, value: "{{inputs.parameters.settle}}"}
            - {name: PIVOT_CONCURRENCY, value: "{{inputs.parameters.concurrency}}"}
            - {name: PIVOT_DRY_RUN, value: "{{inputs.parameters.dry-run}}"}
            - {name: PIVOT_REASON, value: "{{inputs.parameters.reason}}"}
            - {name: PIVOT_OUTPUT, value: "{{inputs.parameters.output}}"}
            - {name: PIVOT_HIDE_API_WARNINGS, value: "{{inputs.parameters.hide-api-warnings}}"}
            - {name: PIVOT_V, value: "{{inputs.parameters.v}}"}
            - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
            - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
            - {name: PIVOT_KUBECONFIG_FILE, value: /scratch/kubeconfig}
      container:
        image: "{{inputs.parameters.install-image}}"
        command: [replaced-by-install-command]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        envFrom:
          - secretRef: {name: capi-pivot-install, optional: true}
        env:
          - {name: KUBECONFIG, value: /scratch/kubeconfig}
          - {name: HOME, value: /scratch}
          - {name: TMPDIR, value: /scratch}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target."
spec:
  entrypoint: main
  onExit: end
  serviceAccountName: capi-pivot
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The namespace of the Clusters."}
      - {name: cluster, value: "", description: "The Clusters to move, joined by commas. Or leave it empty, and give --selector or --all in options."}
      - {name: to-kubeconfig-secret, value: "capi-pivot-target", description: "The Secret, in this namespace, with the target's kubeconfig."}
      - {name: reason, value: "", description: "Why they move, such as a ticket's number."}
      - {name: options, value: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
      - {name: approval, value: "1h", description: "How long to wait for the plan's approval. Leave it empty to ask for none."}
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot}]
        gauge: {value: "{{workflow.duration}}"}
  templates:
    - name: main
      dag:
        tasks:
          - {name: plan, template: plan}
          - {name: approval, template: approval, depends: plan.Succeeded}
          - name: move
            template: move
            depends: approval.Succeeded
            arguments:
              parameters:
                - {name: approved, value: "{{=workflow.parameters.approval == '' || lower(tasks.approval.outputs.parameters.approved) == 'yes' ? 'yes' : 'no'}}"}
          - {name: check, template: check, depends: move.Succeeded}
    - name: plan
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.message matches 'exit code (3|4|5|75)[)]') || lastRetry.message contains 'stopped by a signal'"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, preflight]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        envFrom:
          - secretRef: {name: capi-pivot-s3, optional: true}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
          - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
          - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_RETRY_LIMIT, value: "2"}
          - {name: PIVOT_DRY_RUN, value: "true"}
          - {name: PIVOT_SAVE_PLAN, value: "run:"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
    - name: approval
      inputs:
        parameters:
          - {name: approved, default: "no", enum: ["no", "yes"], description: "Run the plan that the step plan has printed? The Clusters still run."}
      outputs:
        parameters:
          - {name: approved, valueFrom: {supplied: {}, default: "no"}}
      suspend: {duration: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}
    - name: move
      inputs:
        parameters:
          - name: approved
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.message matches 'exit code (3|4|5|75)[)]') || lastRetry.message contains 'stopped by a signal'"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      # Argo reports the failed container whose name comes first, so the names are numbered.
      containerSet:
        containers:
          - name: 1-pause
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, pause]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 100m, memory: 320Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
              - {name: PIVOT_APPROVED, value: "{{inputs.parameters.approved}}"}
          - name: 2-copy
            dependencies: [1-pause]
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, copy]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - name: 3-reown
            dependencies: [2-copy]
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, reown]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - name: 4-patch-fields
            dependencies: [3-reown]
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, patch-fields]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - name: 5-verify
            dependencies: [4-patch-fields]
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, verify]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "2"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - name: 6-release
            dependencies: [5-verify]
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, release]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 10m, memory: 32Mi}
            envFrom:
              - secretRef: {name: capi-pivot-s3, optional: true}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
          - name: 7-unpause
            dependencies: [6-release]
            image: capi-pivot:0.1.0
            imagePullPolicy: IfNotPresent
            command: [/pivot, unpause]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            resources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
              - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
              - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
              - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
              - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
              - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
    - name: check
      outputs:
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.message matches 'exit code (3|4|5|75)[)]') || lastRetry.message contains 'stopped by a signal'"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, audit]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
          - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
          - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_RETRY_LIMIT, value: "2"}
          - {name: PIVOT_PLAN, value: "run:"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
    - name: end
      outputs:
        parameters:
          - {name: summary, globalName: pivot-end-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-end-message, valueFrom: {path: /dev/termination-log, default: ""}}
      retryStrategy:
        limit: 3
        retryPolicy: Always
        expression: "!(lastRetry.message matches 'exit code (3|4|5|75)[)]') || lastRetry.message contains 'stopped by a signal'"
        backoff: {duration: 2s, factor: 3, cap: 2m}
      serviceAccountName: capi-pivot
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
      podSpecPatch: |
        {"initContainers": [{"name": "init", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}],
         "containers": [{"name": "wait", "securityContext": {"runAsUser": 65532, "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}, "resources": {"requests": {"cpu": "10m", "memory": "64Mi"}}}]}
      container:
        volumeMounts:
          - {name: scratch, mountPath: /scratch}
        image: capi-pivot:0.1.0
        imagePullPolicy: IfNotPresent
        command: [/pivot, end-run]
        securityContext:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
        resources:
          requests: {cpu: 100m, memory: 320Mi}
        env:
          - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
          - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
          - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
          - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
          - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
          - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
          - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
          - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
          - {name: PIVOT_RETRY_LIMIT, value: "2"}
          - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-move
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Moves Cluster API objects to another management cluster, and rolls back on a failure before the commit."
spec:
  entrypoint: move
  onExit: undo
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-move}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-move}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-move}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: approval, value: "", description: "How long to wait for an approval before the commit, such as 30m. Without it, none is asked for."}
  templates:
    - name: move
      dag:
        tasks:
          - name: preflight
            templateRef: {name: capi-pivot-steps, template: preflight}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: pause
            depends: preflight.Succeeded
            templateRef: {name: capi-pivot-steps, template: pause}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: copy
            depends: pause.Succeeded
            templateRef: {name: capi-pivot-steps, template: copy}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: reown
            depends: copy.Succeeded
            templateRef: {name: capi-pivot-steps, template: reown}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: patch-fields
            depends: reown.Succeeded
            templateRef: {name: capi-pivot-steps, template: patch-fields}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: verify
            depends: patch-fields.Succeeded
            templateRef: {name: capi-pivot-steps, template: verify}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: approval
            depends: verify.Succeeded
            templateRef: {name: capi-pivot-steps, template: approval}
            arguments:
              parameters:
                - {name: duration, value: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}
          - name: release
            depends: approval.Succeeded
            templateRef: {name: capi-pivot-steps, template: release}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: approved, value: "{{=workflow.parameters.approval == '' || lower(tasks.approval.outputs.parameters.approved) == 'yes' ? 'yes' : 'no'}}"}
          - name: unpause
            depends: release.Succeeded
            templateRef: {name: capi-pivot-steps, template: unpause}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
    - name: undo
      steps:
        - - name: rollback
            when: "{{workflow.status}} != Succeeded"
            templateRef: {name: capi-pivot-steps, template: rollback}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-bootstrap
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Waits for a new Cluster, has your step install its providers, and moves the objects into it."
spec:
  entrypoint: bootstrap
  onExit: undo
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-bootstrap}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-bootstrap}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-bootstrap}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: approval, value: "", description: "How long to wait for an approval before the commit, such as 30m. Without it, none is asked for."}
      - {name: install-image, description: The image of your step that installs the providers.}
      - {name: install-command, description: "Its command, as a JSON list."}
  templates:
    - name: bootstrap
      dag:
        tasks:
          - name: await-cluster
            templateRef: {name: capi-pivot-steps, template: await-cluster}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: install-providers
            depends: await-cluster.Succeeded
            templateRef: {name: capi-pivot-steps, template: install-providers}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: install-image, value: "{{workflow.parameters.install-image}}"}
                - {name: install-command, value: "{{workflow.parameters.install-command}}"}
          - name: await-providers
            depends: install-providers.Succeeded
            templateRef: {name: capi-pivot-steps, template: await-providers}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: preflight
            depends: await-providers.Succeeded
            templateRef: {name: capi-pivot-steps, template: preflight}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: pause
            depends: preflight.Succeeded
            templateRef: {name: capi-pivot-steps, template: pause}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: copy
            depends: pause.Succeeded
            templateRef: {name: capi-pivot-steps, template: copy}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: reown
            depends: copy.Succeeded
            templateRef: {name: capi-pivot-steps, template: reown}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: patch-fields
            depends: reown.Succeeded
            templateRef: {name: capi-pivot-steps, template: patch-fields}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: verify
            depends: patch-fields.Succeeded
            templateRef: {name: capi-pivot-steps, template: verify}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
          - name: approval
            depends: verify.Succeeded
            templateRef: {name: capi-pivot-steps, template: approval}
            arguments:
              parameters:
                - {name: duration, value: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}
          - name: release
            depends: approval.Succeeded
            templateRef: {name: capi-pivot-steps, template: release}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: approved, value: "{{=workflow.parameters.approval == '' || lower(tasks.approval.outputs.parameters.approved) == 'yes' ? 'yes' : 'no'}}"}
          - name: unpause
            depends: release.Succeeded
            templateRef: {name: capi-pivot-steps, template: unpause}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
    - name: undo
      steps:
        - - name: rollback
            when: "{{workflow.status}} != Succeeded"
            templateRef: {name: capi-pivot-steps, template: rollback}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-sweep
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Moves a fleet in batches, each with a commit of its own, on several pods at a time."
spec:
  entrypoint: sweep
  onExit: end
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-sweep}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-sweep}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-sweep}]
        gauge: {value: "{{workflow.duration}}"}
  # A batch is one pod, so this many move at a time. A Workflow's own spec.parallelism replaces it.
  parallelism: 4
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: batch, value: "", description: "Move in a wave, with at most this many Clusters in a batch."}
      - {name: max-clusters, value: "", description: "Move at most this many Clusters in this run."}
      - {name: skip-unready, value: "", description: "Leave out the Clusters that a move would wait for, or that another move holds."}
      - {name: not-after, value: "", description: "Start no batch after this: a duration from the plan, a time of day such as 05:00, or an RFC 3339 time."}
      - {name: failure-budget, value: "", description: "How many batches may fail while new ones still start. Without it, none."}
      - {name: parallel, value: "", description: "How many batches move at a time."}
      - {name: backup, value: "", description: "Write a backup to this file or to s3://bucket/prefix/ just before the commit. In a wave, each batch gets its own."}
      - {name: recipient, value: "", description: "Encrypt the backup's file for these age public keys."}
      - {name: approval, value: "", description: "How long to wait for an approval of the plan, such as 30m. Without it, none is asked for."}
  templates:
    - name: sweep
      dag:
        # The failure budget decides whether batches still start.
        failFast: false
        tasks:
          - name: plan
            templateRef: {name: capi-pivot-steps, template: plan}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: batch, value: "{{workflow.parameters.batch}}"}
                - {name: max-clusters, value: "{{workflow.parameters.max-clusters}}"}
                - {name: skip-unready, value: "{{workflow.parameters.skip-unready}}"}
                - {name: not-after, value: "{{workflow.parameters.not-after}}"}
                - {name: failure-budget, value: "{{workflow.parameters.failure-budget}}"}
                - {name: parallel, value: "{{workflow.parameters.parallel}}"}
                - {name: backup, value: "{{workflow.parameters.backup}}"}
                - {name: recipient, value: "{{workflow.parameters.recipient}}"}
          - name: approval
            depends: plan.Succeeded
            templateRef: {name: capi-pivot-steps, template: approval}
            arguments:
              parameters:
                - {name: duration, value: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}
          - name: first
            depends: approval.Succeeded
            templateRef: {name: capi-pivot-steps, template: move-part}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: backup, value: "{{workflow.parameters.backup}}"}
                - {name: recipient, value: "{{workflow.parameters.recipient}}"}
                - {name: part, value: first}
                - {name: approved, value: "{{=workflow.parameters.approval == '' || lower(tasks.approval.outputs.parameters.approved) == 'yes' ? 'yes' : 'no'}}"}
          - name: batch
            depends: plan.Succeeded && first.Succeeded
            withParam: "{{tasks.plan.outputs.parameters.parts}}"
            templateRef: {name: capi-pivot-steps, template: move-part}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: backup, value: "{{workflow.parameters.backup}}"}
                - {name: recipient, value: "{{workflow.parameters.recipient}}"}
                - {name: part, value: "{{item}}"}
          - name: last
            depends: batch.Succeeded || batch.Skipped
            templateRef: {name: capi-pivot-steps, template: move-part}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: backup, value: "{{workflow.parameters.backup}}"}
                - {name: recipient, value: "{{workflow.parameters.recipient}}"}
                - {name: part, value: last}
    - name: end
      steps:
        - - name: end-wave
            templateRef: {name: capi-pivot-steps, template: end-wave}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-unpause
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Wake the Clusters on the target."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-unpause}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-unpause}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-unpause}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: source-lost, value: "", description: "Work on the target alone, because the source is gone."}
      - {name: close, value: "", description: "End the move without waiting for the Clusters to come to rest. Health checks that are still held stay paused."}
  templates:
    - name: run
      steps:
        - - name: unpause
            templateRef: {name: capi-pivot-steps, template: unpause}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: source-lost, value: "{{workflow.parameters.source-lost}}"}
                - {name: close, value: "{{workflow.parameters.close}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-rollback
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Undo a move that has not been committed, a wave's open batches, or a rebase."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-rollback}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-rollback}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-rollback}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: source-lost, value: "", description: "Work on the target alone, because the source is gone."}
      - {name: target-lost, value: "", description: "Work on the source alone, because the target is gone."}
      - {name: rebase, value: "", description: "Undo the selection's last rebase, and not its move."}
  templates:
    - name: run
      steps:
        - - name: rollback
            templateRef: {name: capi-pivot-steps, template: rollback}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: source-lost, value: "{{workflow.parameters.source-lost}}"}
                - {name: target-lost, value: "{{workflow.parameters.target-lost}}"}
                - {name: rebase, value: "{{workflow.parameters.rebase}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-status
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Show each wave and each move, and what to run next."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-status}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-status}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-status}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: fail-if-paused-over, value: "", description: "Exit 5 if a move has kept its Clusters paused for longer than this."}
  templates:
    - name: run
      steps:
        - - name: status
            templateRef: {name: capi-pivot-steps, template: status}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: fail-if-paused-over, value: "{{workflow.parameters.fail-if-paused-over}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-audit
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Check that the target is whole, and whether the source can be switched off."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-audit}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-audit}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-audit}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: source-lost, value: "", description: "Work on the target alone, because the source is gone."}
  templates:
    - name: run
      steps:
        - - name: audit
            templateRef: {name: capi-pivot-steps, template: audit}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: source-lost, value: "{{workflow.parameters.source-lost}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-unfence
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Let the source create a Cluster again that has been moved away."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-unfence}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-unfence}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-unfence}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
  templates:
    - name: run
      steps:
        - - name: unfence
            templateRef: {name: capi-pivot-steps, template: unfence}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-rebase
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Change Clusters' class and variables in place, a batch at a time."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-rebase}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-rebase}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-rebase}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: batch, value: "", description: "Move in a wave, with at most this many Clusters in a batch."}
      - {name: max-clusters, value: "", description: "Move at most this many Clusters in this run."}
      - {name: skip-unready, value: "", description: "Leave out the Clusters that a move would wait for, or that another move holds."}
      - {name: not-after, value: "", description: "Start no batch after this: a duration from the plan, a time of day such as 05:00, or an RFC 3339 time."}
      - {name: failure-budget, value: "", description: "How many batches may fail while new ones still start. Without it, none."}
      - {name: parallel, value: "", description: "How many batches move at a time."}
  templates:
    - name: run
      steps:
        - - name: rebase
            templateRef: {name: capi-pivot-steps, template: rebase}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: batch, value: "{{workflow.parameters.batch}}"}
                - {name: max-clusters, value: "{{workflow.parameters.max-clusters}}"}
                - {name: skip-unready, value: "{{workflow.parameters.skip-unready}}"}
                - {name: not-after, value: "{{workflow.parameters.not-after}}"}
                - {name: failure-budget, value: "{{workflow.parameters.failure-budget}}"}
                - {name: parallel, value: "{{workflow.parameters.parallel}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-backup
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Write the selected objects to one encrypted file."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-backup}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-backup}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-backup}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: recipient, value: "", description: "Encrypt the backup's file for these age public keys."}
      - {name: no-pause, value: "", description: "Back up without pausing or waiting: read until two readings agree."}
      - {name: store, value: "", description: "Keep the backups at this s3://bucket/prefix/, in place of the engine's artifact or workspace."}
      - {name: keep, value: "", description: "Keep this many whole backups of the selection under an s3:// prefix, and remove older ones. Without it, all stay."}
  templates:
    - name: run
      steps:
        - - name: backup
            templateRef: {name: capi-pivot-steps, template: backup}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: recipient, value: "{{workflow.parameters.recipient}}"}
                - {name: no-pause, value: "{{workflow.parameters.no-pause}}"}
                - {name: store, value: "{{workflow.parameters.store}}"}
                - {name: keep, value: "{{workflow.parameters.keep}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-restore
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Restore a backup, and leave its Clusters paused until unpause."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-restore}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-restore}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-restore}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: no-rollback, value: "", description: "Keep the state when the move gives up before its commit."}
      - {name: store, value: "", description: "Keep the backups at this s3://bucket/prefix/, in place of the engine's artifact or workspace."}
  templates:
    - name: run
      steps:
        - - name: restore
            templateRef: {name: capi-pivot-steps, template: restore}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: no-rollback, value: "{{workflow.parameters.no-rollback}}"}
                - {name: store, value: "{{workflow.parameters.store}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-drill
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Prove that the newest backup is recent, and would restore."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-drill}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-drill}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-drill}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
      - {name: store, value: "", description: "Keep the backups at this s3://bucket/prefix/, in place of the engine's artifact or workspace."}
      - {name: max-age, value: "", description: "Fail the drill if the backup is older than this."}
  templates:
    - name: run
      steps:
        - - name: drill
            templateRef: {name: capi-pivot-steps, template: drill}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "{{workflow.parameters.dry-run}}"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}
                - {name: store, value: "{{workflow.parameters.store}}"}
                - {name: max-age, value: "{{workflow.parameters.max-age}}"}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot-dry-run
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    workflows.argoproj.io/description: "Prints the plan of a move, and changes nothing."
spec:
  entrypoint: run
  serviceAccountName: capi-pivot
  metrics:
    prometheus:
      - name: capi_pivot_runs_total
        help: Runs of the capi-pivot templates that have ended.
        labels: [{key: template, value: capi-pivot-dry-run}, {key: status, value: "{{workflow.status}}"}]
        counter: {value: "1"}
      - name: capi_pivot_last_run_failed
        help: Whether the last run of a capi-pivot template failed.
        labels: [{key: template, value: capi-pivot-dry-run}]
        gauge: {value: "{{=workflow.status == 'Succeeded' ? 0 : 1}}"}
      - name: capi_pivot_last_run_seconds
        help: How long the last run of a capi-pivot template took.
        labels: [{key: template, value: capi-pivot-dry-run}]
        gauge: {value: "{{workflow.duration}}"}
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The source namespace. Without it, that of the source's context."}
      - {name: cluster, value: "", description: "Move only these Clusters."}
      - {name: selector, value: "", description: "Move only the Clusters that match this label selector."}
      - {name: all, value: "", description: "Move the whole namespace."}
      - {name: all-namespaces, value: "", description: "Select in every namespace."}
      - {name: kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
      - {name: kubeconfig-context, value: "", description: "The context to use in the source's kubeconfig."}
      - {name: to-kubeconfig-secret, value: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
      - {name: to-kubeconfig-context, value: "", description: "The context to use in the target's kubeconfig."}
      - {name: to-in-cluster, value: "", description: "The target is the cluster that this pod runs in."}
      - {name: to-cluster, value: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
      - {name: to-namespace, value: "", description: "Put the objects into this namespace on the target."}
      - {name: with-namespace, value: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
      - {name: keep-status, value: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
      - {name: include-kind, value: "", description: "Move dependents of these built-in kinds too."}
      - {name: abandon-kind, value: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
      - {name: include, value: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
      - {name: exclude, value: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
      - {name: class-map, value: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
      - {name: conversion-yaml, value: "", description: "The content of such a file."}
      - {name: profile-yaml, value: "", description: "The content of such a file."}
      - {name: drop-manager, value: "", description: "Leave the entries of these field managers out of the copies."}
      - {name: ignore-field, value: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
      - {name: strict, value: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
      - {name: suspend-gitops, value: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
      - {name: allow, value: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
      - {name: name, value: "", description: "The move's name. Without it, one is made from the selection."}
      - {name: record-namespace, value: "", description: "The namespace of the move's record, on both sides."}
      - {name: lease, value: "", description: "How long the Lease of a step that has died keeps other steps out."}
      - {name: wait, value: "", description: "How long any one wait lasts."}
      - {name: settle, value: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
      - {name: concurrency, value: "", description: "The most requests under way to one cluster."}
      - {name: dry-run, value: "", description: "Print the plan and change nothing."}
      - {name: reason, value: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
      - {name: output, value: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
      - {name: hide-api-warnings, value: "", description: "Which of the API servers' warnings to hide: default, all or none."}
      - {name: v, value: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
  templates:
    - name: run
      steps:
        - - name: dry-run
            templateRef: {name: capi-pivot-steps, template: move}
            arguments:
              parameters:
                - {name: namespace, value: "{{workflow.parameters.namespace}}"}
                - {name: cluster, value: "{{workflow.parameters.cluster}}"}
                - {name: selector, value: "{{workflow.parameters.selector}}"}
                - {name: all, value: "{{workflow.parameters.all}}"}
                - {name: all-namespaces, value: "{{workflow.parameters.all-namespaces}}"}
                - {name: kubeconfig-secret, value: "{{workflow.parameters.kubeconfig-secret}}"}
                - {name: kubeconfig-context, value: "{{workflow.parameters.kubeconfig-context}}"}
                - {name: to-kubeconfig-secret, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
                - {name: to-kubeconfig-context, value: "{{workflow.parameters.to-kubeconfig-context}}"}
                - {name: to-in-cluster, value: "{{workflow.parameters.to-in-cluster}}"}
                - {name: to-cluster, value: "{{workflow.parameters.to-cluster}}"}
                - {name: to-namespace, value: "{{workflow.parameters.to-namespace}}"}
                - {name: with-namespace, value: "{{workflow.parameters.with-namespace}}"}
                - {name: keep-status, value: "{{workflow.parameters.keep-status}}"}
                - {name: include-kind, value: "{{workflow.parameters.include-kind}}"}
                - {name: abandon-kind, value: "{{workflow.parameters.abandon-kind}}"}
                - {name: include, value: "{{workflow.parameters.include}}"}
                - {name: exclude, value: "{{workflow.parameters.exclude}}"}
                - {name: class-map, value: "{{workflow.parameters.class-map}}"}
                - {name: conversion-yaml, value: "{{workflow.parameters.conversion-yaml}}"}
                - {name: profile-yaml, value: "{{workflow.parameters.profile-yaml}}"}
                - {name: drop-manager, value: "{{workflow.parameters.drop-manager}}"}
                - {name: ignore-field, value: "{{workflow.parameters.ignore-field}}"}
                - {name: strict, value: "{{workflow.parameters.strict}}"}
                - {name: suspend-gitops, value: "{{workflow.parameters.suspend-gitops}}"}
                - {name: allow, value: "{{workflow.parameters.allow}}"}
                - {name: name, value: "{{workflow.parameters.name}}"}
                - {name: record-namespace, value: "{{workflow.parameters.record-namespace}}"}
                - {name: lease, value: "{{workflow.parameters.lease}}"}
                - {name: wait, value: "{{workflow.parameters.wait}}"}
                - {name: settle, value: "{{workflow.parameters.settle}}"}
                - {name: concurrency, value: "{{workflow.parameters.concurrency}}"}
                - {name: dry-run, value: "true"}
                - {name: reason, value: "{{workflow.parameters.reason}}"}
                - {name: output, value: "{{workflow.parameters.output}}"}
                - {name: hide-api-warnings, value: "{{workflow.parameters.hide-api-warnings}}"}
                - {name: v, value: "{{workflow.parameters.v}}"}
                - {name: run-id, value: ""}

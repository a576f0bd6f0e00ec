# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: capi-pivot-reown
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    tekton.dev/displayName: capi-pivot reown
    tekton.dev/pipelines.minVersion: "1.0.0"
    tekton.dev/tags: cluster-api, pivot
    tekton.dev/platforms: linux/amd64,linux/arm64
    artifacthub.io/category: integration-delivery
    artifacthub.io/license: Apache-2.0
spec:
  description: "Set the copies' remaining owner references."
  params:
    - {name: image, type: string, default: "capi-pivot:0.1.0", description: The capi-pivot image.}
    - {name: namespace, type: string, default: "", description: "The source namespace. Without it, that of the source's context."}
    - {name: cluster, type: string, default: "", description: "Move only these Clusters."}
    - {name: selector, type: string, default: "", description: "Move only the Clusters that match this label selector."}
    - {name: all, type: string, default: "", description: "Move the whole namespace."}
    - {name: all-namespaces, type: string, default: "", description: "Select in every namespace."}
    - {name: kubeconfig-secret, type: string, default: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the source. Without it, the source is the pod's own cluster."}
    - {name: kubeconfig-context, type: string, default: "", description: "The context to use in the source's kubeconfig."}
    - {name: to-kubeconfig-secret, type: string, default: "", description: "The Secret, in the pod's namespace, whose key kubeconfig leads to the target."}
    - {name: to-kubeconfig-context, type: string, default: "", description: "The context to use in the target's kubeconfig."}
    - {name: to-in-cluster, type: string, default: "", description: "The target is the cluster that this pod runs in."}
    - {name: to-cluster, type: string, default: "", description: "The target is the workload cluster of this Cluster, reached by its kubeconfig Secret on the source."}
    - {name: to-namespace, type: string, default: "", description: "Put the objects into this namespace on the target."}
    - {name: with-namespace, type: string, default: "", description: "Also copy what makes the namespaces usable: their labels, RBAC, ServiceAccounts, quotas, policies, ConfigMaps and Secrets."}
    - {name: keep-status, type: string, default: "", description: "The status of these kinds has to keep still and be equal, and travels even if a profile drops it."}
    - {name: include-kind, type: string, default: "", description: "Move dependents of these built-in kinds too."}
    - {name: abandon-kind, type: string, default: "", description: "Leave dependents of these kinds to the source's garbage collector, and go on if they cannot be listed."}
    - {name: include, type: string, default: "", description: "Bring these objects along, each as Kind/name or Kind/namespace/name."}
    - {name: exclude, type: string, default: "", description: "Keep these objects out of the move, each as Kind/name or Kind/namespace/name."}
    - {name: class-map, type: string, default: "", description: "Give the Clusters of a class another, each as old=new or old=namespace/new."}
    - {name: conversion-yaml, type: string, default: "", description: "The content of such a file."}
    - {name: profile-yaml, type: string, default: "", description: "The content of such a file."}
    - {name: drop-manager, type: string, default: "", description: "Leave the entries of these field managers out of the copies."}
    - {name: ignore-field, type: string, default: "", description: "Copy these fields and do not compare them, each as Kind.group:path."}
    - {name: strict, type: string, default: "", description: "Refuse a move that may leave a Cluster worse off. With --strict=false, each such doubt is only a warning."}
    - {name: suspend-gitops, type: string, default: "", description: "Suspend the Flux or Argo CD objects that apply what is moved, and resume them in a rollback."}
    - {name: allow, type: string, default: "", description: "Accept these risks, each as RISK=OBJECT or RISK: empty, gitops, rollout, split-pool, other-credentials, denied-delete, live-copy, lost-original, last-copy, stay-paused, other-address, short-credential, incomplete-backup, outdated-backup, unready, other-namespace."}
    - {name: name, type: string, default: "", description: "The move's name. Without it, one is made from the selection."}
    - {name: record-namespace, type: string, default: "", description: "The namespace of the move's record, on both sides."}
    - {name: lease, type: string, default: "", description: "How long the Lease of a step that has died keeps other steps out."}
    - {name: wait, type: string, default: "", description: "How long any one wait lasts."}
    - {name: settle, type: string, default: "", description: "A fixed wait after the pause, for controllers that give no sign. Without it, 5s for v1beta1 Clusters."}
    - {name: concurrency, type: string, default: "", description: "The most requests under way to one cluster."}
    - {name: dry-run, type: string, default: "", description: "Print the plan and change nothing."}
    - {name: reason, type: string, default: "", description: "Why this is done, such as a ticket's number. The record, the Events and the report keep it."}
    - {name: output, type: string, default: "", description: "The report's form: text, json or markdown; mermaid for a plan, patch for a rebase, yaml for providers, or prometheus for status."}
    - {name: hide-api-warnings, type: string, default: "", description: "Which of the API servers' warnings to hide: default, all or none."}
    - {name: v, type: string, default: "", description: "Log more: from 1, each request and retry. A plan or an audit then lists every object."}
    - {name: run-id, type: string, default: "", description: "The run that the step is part of. A rollback undoes only what that run opened."}
  results:
    - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
    - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
  steps:
    - name: reown
      computeResources:
        requests: {cpu: 100m, memory: 320Mi}
      image: $(params.image)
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
      env:
        - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
        - {name: PIVOT_CLUSTER, value: $(params.cluster)}
        - {name: PIVOT_SELECTOR, value: $(params.selector)}
        - {name: PIVOT_ALL, value: $(params.all)}
        - {name: PIVOT_ALL_NAMESPACES, value: $(params.all-namespaces)}
        - {name: PIVOT_KUBECONFIG_SECRET, value: $(params.kubeconfig-secret)}
        - {name: PIVOT_KUBECONFIG_CONTEXT, value: $(params.kubeconfig-context)}
        - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
        - {name: PIVOT_TO_KUBECONFIG_CONTEXT, value: $(params.to-kubeconfig-context)}
        - {name: PIVOT_TO_IN_CLUSTER, value: $(params.to-in-cluster)}
        - {name: PIVOT_TO_CLUSTER, value: $(params.to-cluster)}
        - {name: PIVOT_TO_NAMESPACE, value: $(params.to-namespace)}
        - {name: PIVOT_WITH_NAMESPACE, value: $(params.with-namespace)}
        - {name: PIVOT_KEEP_STATUS, value: $(params.keep-status)}
        - {name: PIVOT_INCLUDE_KIND, value: $(params.include-kind)}
        - {name: PIVOT_ABANDON_KIND, value: $(params.abandon-kind)}
        - {name: PIVOT_INCLUDE, value: $(params.include)}
        - {name: PIVOT_EXCLUDE, value: $(params.exclude)}
        - {name: PIVOT_CLASS_MAP, value: $(params.class-map)}
        - {name: PIVOT_CONVERSION_YAML, value: $(params.conversion-yaml)}
        - {name: PIVOT_PROFILE_YAML, value: $(params.profile-yaml)}
        - {name: PIVOT_DROP_MANAGER, value: $(params.drop-manager)}
        - {name: PIVOT_IGNORE_FIELD, value: $(params.ignore-field)}
        - {name: PIVOT_STRICT, value: $(params.strict)}
        - {name: PIVOT_SUSPEND_GITOPS, value: $(params.suspend-gitops)}
        - {name: PIVOT_ALLOW, value: $(params.allow)}
        - {name: PIVOT_NAME, value: $(params.name)}
        - {name: PIVOT_RECORD_NAMESPACE, value: $(params.record-namespace)}
        - {name: PIVOT_LEASE, value: $(params.lease)}
        - {name: PIVOT_WAIT, value: $(params.wait)}
        - {name: PIVOT_SETTLE, value: $(params.settle)}
        - {name: PIVOT_CONCURRENCY, value: $(params.concurrency)}
        - {name: PIVOT_DRY_RUN, value: $(params.dry-run)}
        - {name: PIVOT_REASON, value: $(params.reason)}
        - {name: PIVOT_OUTPUT, value: $(params.output)}
        - {name: PIVOT_HIDE_API_WARNINGS, value: $(params.hide-api-warnings)}
        - {name: PIVOT_V, value: $(params.v)}
        - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
        - {name: PIVOT_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: PIVOT_RUN_ID, value: $(params.run-id)}
        - {name: PIVOT_RETRY_COUNT, value: $(context.task.retry-count)}
        - {name: PIVOT_SUMMARY_FILE, value: $(results.summary.path)}
        - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}

# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: capi-pivot-backup
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    tekton.dev/displayName: capi-pivot backup
    tekton.dev/pipelines.minVersion: "1.0.0"
    tekton.dev/tags: cluster-api, pivot
    tekton.dev/platforms: linux/amd64,linux/arm64
    artifacthub.io/category: integration-delivery
    artifacthub.io/license: Apache-2.0
spec:
  description: "Writes an encrypted backup into a workspace or object storage, and pauses nothing."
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
    - {name: recipient, type: string, description: The age public keys to encrypt for.}
    - {name: store, type: string, default: "", description: "Keep the backups at this s3://bucket/prefix/, in place of the workspace."}
    - {name: keep, type: string, default: "", description: How many whole backups to keep there.}
  workspaces:
    - {name: backups, optional: true, description: "Where the backups are kept, unless there is a store."}
  results:
    - {name: summary, value: $(tasks.backup.results.summary), description: "The last step's summary, as JSON."}
    - {name: backup-message, value: $(tasks.backup.results.message), description: Why backup failed.}
  tasks:
    - name: backup
      taskRef: {name: capi-pivot-backup}
      retries: 2
      timeout: 30m
      params:
        - {name: image, value: $(params.image)}
        - {name: namespace, value: $(params.namespace)}
        - {name: cluster, value: $(params.cluster)}
        - {name: selector, value: $(params.selector)}
        - {name: all, value: $(params.all)}
        - {name: all-namespaces, value: $(params.all-namespaces)}
        - {name: kubeconfig-secret, value: $(params.kubeconfig-secret)}
        - {name: kubeconfig-context, value: $(params.kubeconfig-context)}
        - {name: to-kubeconfig-secret, value: $(params.to-kubeconfig-secret)}
        - {name: to-kubeconfig-context, value: $(params.to-kubeconfig-context)}
        - {name: to-in-cluster, value: $(params.to-in-cluster)}
        - {name: to-cluster, value: $(params.to-cluster)}
        - {name: to-namespace, value: $(params.to-namespace)}
        - {name: with-namespace, value: $(params.with-namespace)}
        - {name: keep-status, value: $(params.keep-status)}
        - {name: include-kind, value: $(params.include-kind)}
        - {name: abandon-kind, value: $(params.abandon-kind)}
        - {name: include, value: $(params.include)}
        - {name: exclude, value: $(params.exclude)}
        - {name: class-map, value: $(params.class-map)}
        - {name: conversion-yaml, value: $(params.conversion-yaml)}
        - {name: profile-yaml, value: $(params.profile-yaml)}
        - {name: drop-manager, value: $(params.drop-manager)}
        - {name: ignore-field, value: $(params.ignore-field)}
        - {name: strict, value: $(params.strict)}
        - {name: suspend-gitops, value: $(params.suspend-gitops)}
        - {name: allow, value: $(params.allow)}
        - {name: name, value: $(params.name)}
        - {name: record-namespace, value: $(params.record-namespace)}
        - {name: lease, value: $(params.lease)}
        - {name: wait, value: $(params.wait)}
        - {name: settle, value: $(params.settle)}
        - {name: concurrency, value: $(params.concurrency)}
        - {name: dry-run, value: $(params.dry-run)}
        - {name: reason, value: $(params.reason)}
        - {name: output, value: $(params.output)}
        - {name: hide-api-warnings, value: $(params.hide-api-warnings)}
        - {name: v, value: $(params.v)}
        - {name: run-id, value: $(context.pipelineRun.uid)}
        - {name: recipient, value: $(params.recipient)}
        - {name: store, value: $(params.store)}
        - {name: keep, value: $(params.keep)}
        - {name: no-pause, value: "true"}
        - {name: file, value: $(context.pipelineRun.name).tar.gz.age}
      workspaces:
        - {name: backups}

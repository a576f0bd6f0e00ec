# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: capi-pivot-bootstrap
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {tekton.dev/pipelines.minVersion: "1.0.0", tekton.dev/tags: cluster-api, tekton.dev/platforms: "linux/amd64,linux/arm64", artifacthub.io/license: Apache-2.0}
spec:
  description: "Waits for a new Cluster, has your step install its providers, and moves the objects into it."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
    - {name: to-kubeconfig-secret, type: string, default: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
    - {name: reason, type: string, default: "", description: "Why, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
    - {name: install-image, type: string, description: The image of your step that installs the providers.}
    - {name: install-command, type: array, description: Its command.}
  results:
    - {name: summary, value: $(tasks.unpause.results.summary), description: "The last step's summary, as JSON."}
    - {name: await-cluster-message, value: $(tasks.await-cluster.results.message), description: Why await-cluster failed.}
    - {name: install-providers-message, value: $(tasks.install-providers.results.message), description: Why install-providers failed.}
    - {name: await-providers-message, value: $(tasks.await-providers.results.message), description: Why await-providers failed.}
    - {name: preflight-message, value: $(tasks.preflight.results.message), description: Why preflight failed.}
    - {name: pause-message, value: $(tasks.pause.results.message), description: Why pause failed.}
    - {name: copy-message, value: $(tasks.copy.results.message), description: Why copy failed.}
    - {name: reown-message, value: $(tasks.reown.results.message), description: Why reown failed.}
    - {name: patch-fields-message, value: $(tasks.patch-fields.results.message), description: Why patch-fields failed.}
    - {name: verify-message, value: $(tasks.verify.results.message), description: Why verify failed.}
    - {name: release-message, value: $(tasks.release.results.message), description: Why release failed.}
    - {name: unpause-message, value: $(tasks.unpause.results.message), description: Why unpause failed.}
  tasks:
    - name: await-cluster
      taskRef: {name: capi-pivot-run}
      <<: &tries {retries: 2, timeout: 30m}
      params:
        - &namespace {name: namespace, value: $(params.namespace)}
        - &cluster {name: cluster, value: $(params.cluster)}
        - &to-kubeconfig-secret {name: to-kubeconfig-secret, value: $(params.to-kubeconfig-secret)}
        - &reason {name: reason, value: $(params.reason)}
        - &options {name: options, value: $(params.options)}
        - &run {name: run-id, value: $(context.pipelineRun.uid)}
        # Each step reads the run, so a param that the form lacks counts as the flag of its name, or is refused.
        - &run-name {name: pipeline-run, value: $(context.pipelineRun.name)}
        - {name: command, value: await-cluster}
    - name: install-providers
      runAfter: [await-cluster]
      taskRef: {name: capi-pivot-install-providers}
      timeout: 30m
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name,
        {name: install-image, value: $(params.install-image)}, {name: install-command, value: ["$(params.install-command[*])"]}]
    - name: await-providers
      runAfter: [install-providers]
      taskRef: {name: capi-pivot-run}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name, {name: command, value: await-providers}]
    - name: preflight
      runAfter: [await-providers]
      taskRef: {name: capi-pivot-preflight}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: pause
      runAfter: [preflight]
      taskRef: {name: capi-pivot-pause}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: copy
      runAfter: [pause]
      taskRef: {name: capi-pivot-copy}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: reown
      runAfter: [copy]
      taskRef: {name: capi-pivot-reown}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: patch-fields
      runAfter: [reown]
      taskRef: {name: capi-pivot-patch-fields}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: verify
      runAfter: [patch-fields]
      taskRef: {name: capi-pivot-verify}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: release
      runAfter: [verify]
      taskRef: {name: capi-pivot-release}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
    - name: unpause
      runAfter: [release]
      taskRef: {name: capi-pivot-unpause}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name]
  finally:
    # Rolls back an attempt that this run has opened and not committed.
    - name: rollback
      when: [{input: $(tasks.unpause.status), operator: notin, values: [Succeeded]}]
      taskRef: {name: capi-pivot-run}
      <<: *tries
      params: [*namespace, *cluster, *to-kubeconfig-secret, *reason, *options, *run, *run-name, {name: command, value: end-run}]

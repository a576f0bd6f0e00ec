# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: capi-pivot-release
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {tekton.dev/pipelines.minVersion: "1.0.0", tekton.dev/tags: cluster-api, tekton.dev/platforms: "linux/amd64,linux/arm64", artifacthub.io/license: Apache-2.0}
spec:
  description: "Verify once more, commit, and delete the originals."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
    - {name: to-kubeconfig-secret, type: string, default: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
    - {name: reason, type: string, default: "", description: "Why, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
    - {name: run-id, type: string, default: "", description: "The run that the step is part of. A rollback undoes only what that run opened."}
    - {name: pipeline-run, type: string, default: "", description: A PipelineRun whose other params count too.}
  results:
    - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
    - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
  steps:
    - name: release
      command: [/pivot, release]
      image: capi-pivot:0.1.0
      imagePullPolicy: IfNotPresent
      securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
      computeResources: {requests: {cpu: 100m, memory: 320Mi}}
      envFrom: [{secretRef: {name: capi-pivot-s3, optional: true}}]
      env:
        - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
        - {name: PIVOT_CLUSTER, value: $(params.cluster)}
        - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
        - {name: PIVOT_REASON, value: $(params.reason)}
        - {name: PIVOT_OPTIONS, value: $(params.options)}
        - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
        # Tekton drops a param that is not declared, so the step reads its run. Each counts as the flag of its name, or is refused.
        - {name: PIVOT_TASK_RUN, value: $(context.taskRun.name)}
        - {name: PIVOT_PIPELINE_RUN, value: $(params.pipeline-run)}
        - {name: PIVOT_RUN_ID, value: $(params.run-id)}
        - {name: PIVOT_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: PIVOT_SUMMARY_FILE, value: $(results.summary.path)}
        - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}

# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1beta1
kind: StepAction
metadata:
  name: capi-pivot-move
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {tekton.dev/pipelines.minVersion: "1.0.0", tekton.dev/tags: cluster-api, tekton.dev/platforms: "linux/amd64,linux/arm64", artifacthub.io/license: Apache-2.0}
spec:
  description: "Run the whole move in one pod, and roll it back if it gives up before the commit."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
    - {name: to-kubeconfig-secret, type: string, default: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
    - {name: reason, type: string, default: "", description: "Why, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
    - {name: run-id, type: string, default: "", description: "The run that the step is part of. A rollback undoes only what that run opened."}
    - {name: pipeline-run, type: string, default: "", description: "The PipelineRun, for hooks and to see that it has been stopped."}
  results:
    - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
    - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
  image: capi-pivot:0.1.0
  command: [/pivot, move]
  securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
  env:
    - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
    - {name: PIVOT_CLUSTER, value: $(params.cluster)}
    - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
    - {name: PIVOT_REASON, value: $(params.reason)}
    - {name: PIVOT_OPTIONS, value: $(params.options)}
    - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
    - {name: PIVOT_RUN_ID, value: $(params.run-id)}
    - {name: PIVOT_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: PIVOT_SUMMARY_FILE, value: $(step.results.summary.path)}
    - {name: PIVOT_MESSAGE_FILE, value: $(step.results.message.path)}
    - {name: PIVOT_RESULT_LIMIT, value: "1000"} # The steps of a pod share 12 KiB. This leaves room for nine.
    - {name: PIVOT_PIPELINE_RUN, value: $(params.pipeline-run)}
    - {name: PIVOT_DECLARED, value: all}

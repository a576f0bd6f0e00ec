# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: capi-pivot-sweep
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {tekton.dev/pipelines.minVersion: "1.0.0", tekton.dev/tags: cluster-api, tekton.dev/platforms: "linux/amd64,linux/arm64", artifacthub.io/license: Apache-2.0}
spec:
  description: "Moves a fleet in batches, each with a commit of its own, on several pods at a time."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
    - {name: to-kubeconfig-secret, type: string, default: "", description: "The Secret, in this namespace, with the target's kubeconfig."}
    - {name: reason, type: string, default: "", description: "Why, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
    - {name: parallel, type: string, default: "4", description: "How many pods move batches at a time. A matrix has no throttle, so the plan deals the batches out to them."}
  results:
    - {name: summary, value: $(finally.end-wave.results.summary), description: "The wave's summary, as JSON."}
    - {name: plan-message, value: $(tasks.plan.results.message), description: Why there is no plan.}
    - {name: end-wave-message, value: $(finally.end-wave.results.message), description: "Which batches failed, and why."}
  finally:
    # Rolls back each uncommitted batch whose pod did not finish, and reports on the wave.
    - name: end-wave
      retries: 2
      timeout: 30m
      taskSpec:
        results: &results
          - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
          - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
        stepTemplate: &step
          image: capi-pivot:0.1.0
          imagePullPolicy: IfNotPresent
          securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
          computeResources: {requests: {cpu: 100m, memory: 320Mi}}
          env:
            - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
            - {name: PIVOT_CLUSTER, value: $(params.cluster)}
            - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
            - {name: PIVOT_REASON, value: $(params.reason)}
            - {name: PIVOT_OPTIONS, value: $(params.options)}
            - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
            # Tekton drops a param that is not declared, so each step reads the run. Such a param counts as the flag of its name, or is refused.
            - {name: PIVOT_PIPELINE_RUN, value: $(context.pipelineRun.name)}
            - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
            - {name: PIVOT_SUMMARY_FILE, value: $(results.summary.path)}
            - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
            # Tekton has no backoff, so a step waits by itself. Its pod's name tells which retry it is.
            - {name: PIVOT_POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        steps: [{name: end-wave, command: [/pivot, end-wave]}]
  tasks:
    - name: plan
      retries: 2
      timeout: 30m
      taskSpec:
        results: [{name: summary, type: string}, {name: message, type: string}, {name: parts, type: array}]
        stepTemplate: *step
        steps:
          - name: plan
            command: [/pivot, plan, --save, --parts-file=$(results.parts.path)]
            env: [{name: PIVOT_PARALLEL, value: $(params.parallel)}]
            envFrom: [{secretRef: {name: capi-pivot-s3, optional: true}}]
    # What an earlier run has left open, and the canary.
    - name: first
      runAfter: [plan]
      params: [{name: part, value: first}]
      <<: &part
        retries: 3
        timeout: 2h
        taskSpec:
          params: [{name: part, type: string}]
          results: *results
          stepTemplate: *step
          steps:
            - {name: move-part, command: [/pivot, move-part, --part=$(params.part)], envFrom: [{secretRef: {name: capi-pivot-s3, optional: true}}]}
    - {name: batches, runAfter: [first], matrix: {params: [{name: part, value: "$(tasks.plan.results.parts[*])"}]}, <<: *part}
    # What belongs to no Cluster.
    - {name: last, runAfter: [batches], params: [{name: part, value: last}], <<: *part}

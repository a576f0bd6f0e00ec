# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: capi-pivot
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {tekton.dev/pipelines.minVersion: "1.0.0", tekton.dev/tags: cluster-api, tekton.dev/platforms: "linux/amd64,linux/arm64", artifacthub.io/license: Apache-2.0}
spec:
  description: "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
    - {name: to-kubeconfig-secret, type: string, default: "capi-pivot-target", description: "The Secret, in this namespace, with the target's kubeconfig."}
    - {name: reason, type: string, default: "", description: "Why, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
    - {name: approval, type: string, default: 1h, description: "How long to wait for the plan's approval. Leave it empty to ask for none."}
  results:
    - {name: summary, value: $(finally.end.results.summary), description: "Where the move stands, as JSON."}
    - {name: plan-summary, value: $(tasks.plan.results.summary), description: "The plan's summary, as JSON."}
    - {name: plan-message, value: $(tasks.plan.results.message), description: Why there is no plan.}
    - {name: approval-message, value: $(tasks.approval.results.message), description: Why it was not approved.}
    - {name: move-message, value: $(tasks.move.results.message), description: Why the move failed.}
    - {name: check-message, value: $(tasks.check.results.message), description: What is wrong on the target.}
  tasks:
    # Prints the plan, and keeps it in a Secret on the source. The other steps refuse whatever it does not have.
    - name: plan
      retries: 1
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
            # A step tries again by itself. Tekton's retry is for a pod that was killed or lost.
            - {name: PIVOT_RETRY_LIMIT, value: "3"}
        steps:
          - {name: preflight, command: [/pivot, preflight, --dry-run, "--save-plan=run:"], envFrom: [{secretRef: {name: capi-pivot-s3, optional: true}}]}
    # Waits until the run is annotated with the plan's digest.
    - name: approval
      runAfter: [plan]
      when: [{input: $(params.approval), operator: notin, values: [""]}]
      timeout: "0"
      taskSpec:
        results: *results
        stepTemplate: *step
        steps:
          - {name: await-approval, command: [/pivot, await-approval, "--plan=run:"], env: [{name: PIVOT_APPROVAL, value: $(params.approval)}]}
    # All steps from pause to unpause in one process, so that the Clusters wait for no pod. A retry resumes, and end rolls back.
    - name: move
      runAfter: [plan, approval]
      retries: 1
      timeout: 2h
      taskSpec:
        results: *results
        stepTemplate: *step
        steps:
          - {name: move, command: [/pivot, move, "--plan=run:", --no-rollback], envFrom: [{secretRef: {name: capi-pivot-s3, optional: true}}]}
    - name: check
      runAfter: [move]
      retries: 1
      timeout: 30m
      taskSpec: {results: *results, stepTemplate: *step, steps: [{name: audit, command: [/pivot, audit, "--plan=run:"]}]}
  finally:
    # Rolls back what this run has left uncommitted, and deletes the plan.
    - name: end
      retries: 1
      timeout: 30m
      taskSpec: {results: *results, stepTemplate: *step, steps: [{name: end-run, command: [/pivot, end-run]}]}

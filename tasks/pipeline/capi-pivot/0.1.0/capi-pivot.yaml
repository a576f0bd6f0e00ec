# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: capi-pivot
  labels:
    app.kubernetes.io/part-of: capi-pivot
    app.kubernetes.io/version: "0.1.0"
  annotations:
    tekton.dev/displayName: capi-pivot
    tekton.dev/pipelines.minVersion: "1.0.0"
    tekton.dev/tags: cluster-api, pivot
    tekton.dev/platforms: linux/amd64,linux/arm64
    artifacthub.io/category: integration-delivery
    artifacthub.io/license: Apache-2.0
spec:
  description: "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters to move, joined by commas. Or leave it empty, and give --selector or --all in options."}
    - {name: to-kubeconfig-secret, type: string, default: "capi-pivot-target", description: "The Secret, in this namespace, with the target's kubeconfig."}
    - {name: reason, type: string, default: "", description: "Why they move, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
    - {name: approval, type: string, default: "1h", description: "How long to wait for the plan's approval. Leave it empty to ask for none."}
    - {name: image, type: string, default: "capi-pivot:0.1.0", description: The capi-pivot image.}
  results:
    - {name: summary, value: $(finally.end.results.summary), description: "Where the move stands, as JSON."}
    - {name: plan-summary, value: $(tasks.plan.results.summary), description: "The plan's summary, as JSON."}
    - {name: plan-message, value: $(tasks.plan.results.message), description: Why there is no plan.}
    - {name: approval-message, value: $(tasks.approval.results.message), description: Why it was not approved.}
    - {name: move-message, value: $(tasks.move.results.message), description: Why the move failed.}
    - {name: check-message, value: $(tasks.check.results.message), description: What is wrong on the target.}
  tasks:
    - name: plan
      retries: 1
      timeout: 30m
      taskSpec:
        results:
          - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
          - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
        steps:
          - name: preflight
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 100m, memory: 320Mi}
            envFrom:
              - secretRef: {name: capi-pivot-s3, optional: true}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "2"}
              - {name: PIVOT_DRY_RUN, value: "true"}
              - {name: PIVOT_SAVE_PLAN, value: "run:"}
              - {name: PIVOT_SUMMARY_FILE, value: $(results.summary.path)}
    - name: approval
      runAfter: [plan]
      when:
        - {input: $(params.approval), operator: notin, values: [""]}
      timeout: "0"
      taskSpec:
        results:
          - {name: message, type: string}
        steps:
          - name: await-approval
            image: $(params.image)
            imagePullPolicy: IfNotPresent
            command: [/pivot, await-approval]
            securityContext:
              runAsNonRoot: true
              runAsUser: 65532
              runAsGroup: 65532
              allowPrivilegeEscalation: false
              readOnlyRootFilesystem: true
              capabilities: {drop: [ALL]}
              seccompProfile: {type: RuntimeDefault}
            computeResources:
              requests: {cpu: 100m, memory: 320Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_APPROVAL, value: $(params.approval)}
              - {name: PIVOT_PIPELINE_RUN, value: $(context.pipelineRun.name)}
    - name: move
      runAfter: [plan, approval]
      # A step tries again by itself. This retry is for a pod that was killed or lost.
      retries: 1
      timeout: 2h
      taskSpec:
        # The steps of a pod share 12 KiB for their results, so there is only this one.
        results:
          - {name: message, type: string}
        steps:
          - name: pause
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 100m, memory: 320Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
          - name: copy
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
          - name: reown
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
            computeResources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
          - name: patch-fields
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
          - name: verify
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "2"}
              - {name: PIVOT_PLAN, value: "run:"}
          - name: release
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 10m, memory: 32Mi}
            envFrom:
              - secretRef: {name: capi-pivot-s3, optional: true}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
          - name: unpause
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 10m, memory: 32Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "3"}
              - {name: PIVOT_PLAN, value: "run:"}
    - name: check
      runAfter: [move]
      retries: 1
      timeout: 30m
      taskSpec:
        results:
          - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
          - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
        steps:
          - name: audit
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 100m, memory: 320Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "2"}
              - {name: PIVOT_PLAN, value: "run:"}
              - {name: PIVOT_SUMMARY_FILE, value: $(results.summary.path)}
  finally:
    - name: end
      retries: 1
      timeout: 30m
      taskSpec:
        results:
          - {name: summary, type: string, description: "The phase, exit code and counts, as JSON."}
          - {name: message, type: string, description: "Why the step failed and what to run next, or nothing."}
        steps:
          - name: end-run
            image: $(params.image)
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
            computeResources:
              requests: {cpu: 100m, memory: 320Mi}
            env:
              - {name: PIVOT_NAMESPACE, value: $(params.namespace)}
              - {name: PIVOT_CLUSTER, value: $(params.cluster)}
              - {name: PIVOT_TO_KUBECONFIG_SECRET, value: $(params.to-kubeconfig-secret)}
              - {name: PIVOT_REASON, value: $(params.reason)}
              - {name: PIVOT_OPTIONS, value: $(params.options)}
              - {name: PIVOT_RUN_ID, value: $(context.pipelineRun.uid)}
              - {name: PIVOT_MESSAGE_FILE, value: $(results.message.path)}
              - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
              - {name: PIVOT_RETRY_LIMIT, value: "2"}
              - {name: PIVOT_SUMMARY_FILE, value: $(results.summary.path)}

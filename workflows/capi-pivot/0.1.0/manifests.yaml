# Generated from catalog.yaml by `make generate`.
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: capi-pivot
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {workflows.argoproj.io/description: "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target."}
spec:
  entrypoint: main
  onExit: end
  serviceAccountName: capi-pivot
  arguments:
    parameters:
      - {name: namespace, value: "", description: "The namespace of the Clusters."}
      - {name: cluster, value: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
      - {name: to-kubeconfig-secret, value: "capi-pivot-target", description: "The Secret, in this namespace, with the target's kubeconfig."}
      - {name: reason, value: "", description: "Why, such as a ticket's number."}
      - {name: options, value: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
      - {name: approval, value: 1h, description: "How long to wait for the plan's approval. Leave it empty to ask for none."}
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
    # Prints the plan, and keeps it in a Secret on the source. The other steps refuse whatever it does not have.
    - name: plan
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
      outputs: &outputs
        parameters:
          - {name: summary, globalName: pivot-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-message, valueFrom: {path: /dev/termination-log, default: ""}}
      container:
        command: [/pivot, preflight, --dry-run, "--save-plan=run:"]
        envFrom: &store [{secretRef: {name: capi-pivot-s3, optional: true}}]
        <<: &container
          image: capi-pivot:0.1.0
          imagePullPolicy: IfNotPresent
          securityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
          resources: {requests: {cpu: 100m, memory: 320Mi}}
          volumeMounts: [{name: scratch, mountPath: /scratch}]
          env:
            - {name: PIVOT_NAMESPACE, value: "{{workflow.parameters.namespace}}"}
            - {name: PIVOT_CLUSTER, value: "{{workflow.parameters.cluster}}"}
            - {name: PIVOT_TO_KUBECONFIG_SECRET, value: "{{workflow.parameters.to-kubeconfig-secret}}"}
            - {name: PIVOT_REASON, value: "{{workflow.parameters.reason}}"}
            - {name: PIVOT_OPTIONS, value: "{{workflow.parameters.options}}"}
            # Any other parameter counts as the flag of its name, or is refused.
            - {name: PIVOT_PARAMETERS, value: "{{workflow.parameters.json}}"}
            - {name: PIVOT_DECLARED, value: "namespace,cluster,to-kubeconfig-secret,reason,options,approval"}
            - {name: PIVOT_RUN_ID, value: "{{workflow.uid}}"}
            - {name: PIVOT_RETRY_LIMIT, value: "3"}
            - {name: PIVOT_PROGRESS_FILE, value: /var/run/argo/progress}
            - {name: PIVOT_WORKFLOW, value: "{{workflow.name}}"}
            - {name: PIVOT_REQUIRE_SELECTION, value: "true"}
            - {name: PIVOT_MESSAGE_FILE, value: /dev/termination-log}
            - {name: PIVOT_SUMMARY_FILE, value: /scratch/summary}
    - name: approval
      inputs:
        parameters:
          - {name: approved, default: "no", enum: ["no", "yes"], description: "Run the plan that the step plan has printed? The Clusters still run."}
      outputs:
        parameters:
          - {name: approved, valueFrom: {supplied: {}, default: "no"}}
      suspend: {duration: "{{=workflow.parameters.approval == '' ? '0s' : workflow.parameters.approval}}"}
    # All steps from pause to unpause in one process, so that the Clusters wait for no pod. A retry resumes, and end rolls back.
    - name: move
      <<: *step
      inputs: {parameters: [{name: approved}]}
      outputs: *outputs
      container: {<<: *container, command: [/pivot, move, "--plan=run:", --no-rollback, "--approved={{inputs.parameters.approved}}"], envFrom: *store}
    - name: check
      <<: *step
      outputs: *outputs
      container: {<<: *container, command: [/pivot, audit, "--plan=run:"]}
    # Rolls back what this run has left uncommitted, and deletes the plan.
    - name: end
      <<: *step
      outputs:
        parameters:
          - {name: summary, globalName: pivot-end-summary, valueFrom: {path: /scratch/summary, default: "{}"}}
          - {name: message, globalName: pivot-end-message, valueFrom: {path: /dev/termination-log, default: ""}}
      container: {<<: *container, command: [/pivot, end-run]}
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

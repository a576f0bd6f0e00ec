# Generated from catalog.yaml by `make generate`.
apiVersion: tekton.dev/v1
kind: Pipeline
metadata:
  name: capi-pivot-backup
  labels: {app.kubernetes.io/part-of: capi-pivot, app.kubernetes.io/version: "0.1.0"}
  annotations: {tekton.dev/pipelines.minVersion: "1.0.0", tekton.dev/tags: cluster-api, tekton.dev/platforms: "linux/amd64,linux/arm64", artifacthub.io/license: Apache-2.0}
spec:
  description: "Writes an encrypted backup into a workspace or object storage, and pauses nothing."
  params:
    - {name: namespace, type: string, default: "", description: "The namespace of the Clusters."}
    - {name: cluster, type: string, default: "", description: "The Clusters, joined by commas. Or give --selector or --all in options."}
    - {name: reason, type: string, default: "", description: "Why, such as a ticket's number."}
    - {name: options, type: string, default: "", description: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
  workspaces:
    - {name: backups, optional: true, description: "Where the backups are kept, unless there is a store."}
  results:
    - {name: summary, value: $(tasks.backup.results.summary), description: "The backup's summary, as JSON."}
    - {name: backup-message, value: $(tasks.backup.results.message), description: Why it failed.}
  tasks:
    - name: backup
      taskRef: {name: capi-pivot-backup}
      retries: 2
      timeout: 30m
      workspaces: [{name: backups}]
      params:
        - {name: namespace, value: $(params.namespace)}
        - {name: cluster, value: $(params.cluster)}
        - {name: reason, value: $(params.reason)}
        - {name: options, value: $(params.options)}
        # The step reads the run, so a param that the form lacks, such as recipient, counts as the flag of its name.
        - {name: pipeline-run, value: $(context.pipelineRun.name)}
        - {name: run-id, value: $(context.pipelineRun.uid)}
        - {name: file, value: $(context.pipelineRun.name).tar.gz.age}
        - {name: no-pause, value: "true"}

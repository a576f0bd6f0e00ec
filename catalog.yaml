# What is published. `make generate` writes steps/steps.go, workflows/, tasks/ and docs/parameters.md
# from this file, the steps' own declarations and the binary's options.
version: 0.1.0
# Without a registry, so that nobody else can come to own the name.
image: capi-pivot
pullPolicy: IfNotPresent
user: 65532
resources:
  cpu: 100m
  memory: 320Mi

# Every option of the binary is in exactly one of these three lists, or among a step's parameters.
# The parameters of every template:
parameters:
  - namespace
  - cluster
  - selector
  - all
  - all-namespaces
  - kubeconfig-secret
  - kubeconfig-context
  - to-kubeconfig-secret
  - to-kubeconfig-context
  - to-in-cluster
  - to-cluster
  - to-namespace
  - with-namespace
  - keep-status
  - include-kind
  - abandon-kind
  - include
  - exclude
  - class-map
  - conversion-yaml
  - profile-yaml
  - drop-manager
  - ignore-field
  - strict
  - suspend-gitops
  - allow
  - name
  - record-namespace
  - lease
  - wait
  - settle
  - concurrency
  - dry-run
  - reason
  - output
  - hide-api-warnings
  - v
# Set by the templates themselves:
wired: [require-selection, run-id, retry-count, pod-name, progress-file, message-file, summary-file, kubeconfig-file, manifest,
  to-file, from-file, identity-key, require-encryption, save, parts-file, options, retry-limit, approval, pipeline-run, s3-ca]
# Of no use in a pod:
commandLineOnly: [kubeconfig, to-kubeconfig, conversion, profile, to-directory, from-directory, identity, plan, save-plan]

# How many pods of a sweep move batches at a time, unless the run says otherwise.
parallelism: 4

# The commands of the binary. Each is the package in steps/ that has its name without hyphens.
#   inMove       It is part of a move, in the order of this list.
#   parameters   The options that its templates take, besides those of every template.
#   description  What the engines show, where the step's own summary does not fit a pod.
#   approval     An approval may come before it.
#   alone        Argo gets a WorkflowTemplate that runs just this step.
#   file         It "writes" or "reads" a backup's file.
#   listsParts   It has the result "parts".
#   ownRun       Its Tekton Task is a run of its own.
#   outputs      The prefix of its global outputs on Argo, so that an exit handler's do not replace those of the step that failed.
#   unpublished  It has no template.
steps:
  - {name: preflight, inMove: true, retries: 2, timeout: 30m}
  - {name: pause, inMove: true, retries: 3, timeout: 30m}
  - {name: copy, inMove: true, retries: 3, timeout: 30m}
  - {name: reown, inMove: true, retries: 3, timeout: 30m}
  - {name: patch-fields, inMove: true, retries: 3, timeout: 30m}
  - {name: verify, inMove: true, retries: 2, timeout: 30m}
  - {name: release, inMove: true, retries: 3, timeout: 30m, parameters: [approved], approval: true}
  - {name: unpause, inMove: true, retries: 3, timeout: 30m, parameters: [source-lost, close], alone: true}
  - {name: move, retries: 3, timeout: 2h, parameters: [no-rollback, batch, max-clusters, skip-unready, not-after, failure-budget, parallel, backup, recipient], ownRun: true,
    description: "Run the whole move in one pod, and roll it back if it gives up before the commit."}
  - {name: plan, retries: 2, timeout: 30m, parameters: [batch, max-clusters, skip-unready, not-after, failure-budget, parallel, backup, recipient], listsParts: true,
    description: "Split the selection into batches, store that wave plan, and list the parts that can move side by side."}
  - {name: rollback, retries: 2, timeout: 30m, parameters: [source-lost, target-lost, rebase], alone: true, outputs: pivot-rollback}
  - {name: status, retries: 0, timeout: 5m, parameters: [fail-if-paused-over], alone: true}
  - {name: audit, retries: 2, timeout: 30m, parameters: [source-lost], alone: true}
  - {name: providers, unpublished: true}
  - {name: unfence, retries: 2, timeout: 5m, alone: true}
  - {name: rebase, retries: 2, timeout: 24h, parameters: [batch, max-clusters, skip-unready, not-after, failure-budget, parallel], alone: true}
  - {name: backup, retries: 2, timeout: 30m, parameters: [recipient, no-pause, store, keep], alone: true, file: writes,
    description: Write the selected objects to one encrypted file.}
  - {name: restore, retries: 2, timeout: 30m, parameters: [no-rollback, store], alone: true, file: reads}
  - {name: drill, retries: 2, timeout: 30m, parameters: [store, max-age], alone: true, file: reads}
  - {name: backups, unpublished: true}
  - {name: check-backup, unpublished: true}
  - {name: profiles, unpublished: true}
  - {name: await-cluster, retries: 3, timeout: 30m}
  - {name: await-providers, retries: 3, timeout: 30m}
  - {name: move-part, retries: 3, timeout: 2h, parameters: [part, approved, backup, recipient]}
  - {name: end-wave, retries: 2, timeout: 30m, outputs: pivot-wave}
  - {name: await-approval, retries: 3, unpublished: true}
  - {name: end-run, retries: 2, timeout: 30m, outputs: pivot-end, unpublished: true}
  - {name: submit, unpublished: true}

# The template capi-pivot. `plan` makes its plan, `await` waits for the approval on Tekton, the rest of a move runs in
# one pod, `check` follows that, and `end` runs whatever has happened. `form` has its parameters, which are options.
frontDoor:
  description: "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target."
  # What a run calls the task with its plan, and the one with the move.
  review: plan
  pod: move
  plan: preflight
  await: await-approval
  check: audit
  end: end-run
  form:
    - {flag: namespace, help: The namespace of the Clusters.}
    - {flag: cluster, help: "The Clusters to move, joined by commas. Or leave it empty, and give --selector or --all in options."}
    - {flag: to-kubeconfig-secret, default: capi-pivot-target, help: "The Secret, in this namespace, with the target's kubeconfig."}
    - {flag: reason, help: "Why they move, such as a ticket's number."}
    - {flag: options, help: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}
  approval: {default: 1h, help: "How long to wait for the plan's approval. Leave it empty to ask for none."}

# The user's own step in a bootstrap pivot, and the step that fetches its kubeconfig.
install: {name: install-providers, kubeconfig: await-cluster, description: Runs a command of yours with KUBECONFIG set to the new Cluster's kubeconfig.}

# Sequences of steps. Each is a Tekton Pipeline, and with `argo` a WorkflowTemplate too. The first has a sample run.
# A flow runs its own `steps`, and then with `move` those of a move: all, those "before" the approval, or those "after" it.
# `undo` is the step that runs after a failure.
flows:
  - {name: move, move: all, undo: rollback, argo: true,
    description: "Moves Cluster API objects to another management cluster, and rolls back on a failure before the commit."}
  - {name: bootstrap, steps: [await-cluster, install-providers, await-providers], move: all, undo: rollback, argo: true,
    description: "Waits for a new Cluster, has your step install its providers, and moves the objects into it."}
  - {name: prepare, move: before, undo: rollback, description: "Runs a move up to verify, and leaves both sides paused for a cut-over or a rollback."}
  - {name: cut-over, move: after, description: "Commits a prepared move, deletes the originals, and wakes the Clusters on the target."}
  - {name: backup, steps: [backup], description: "Writes an encrypted backup into a workspace or object storage, and pauses nothing."}

# The flow that moves a wave. It fans out, so it is no sequence. `passes` are the parameters of `plan` that each `part` gets too.
sweep: {name: sweep, plan: plan, part: move-part, end: end-wave, passes: [backup, recipient],
  description: "Moves a fleet in batches, each with a commit of its own, on several pods at a time."}

# Argo's template for a dry run, and the step that it runs with dry-run set.
dryRun: {name: dry-run, step: move, description: "Prints the plan of a move, and changes nothing."}

# The steps that the schedules run, and the one with which a CronJob starts a PipelineRun.
schedule: {backup: backup, drill: drill, watchdog: status, submit: submit}

# Files that each step writes, for the engine to show.
results:
  - {name: summary, description: "The phase, exit code and counts, as JSON."}
  - {name: message, description: "Why the step failed and what to run next, or nothing."}

# What is published. `make generate` writes workflows/, tasks/ and docs/parameters.md from this file and the binary's options.
version: 0.1.0
# Without a registry, so that nobody else can come to own the name.
image: capi-pivot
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
  - keep-status
  - include-kind
  - abandon-kind
  - exclude
  - class-map
  - conversion-yaml
  - drop-manager
  - ignore-field
  - allow
  - name
  - record-namespace
  - lease
  - wait
  - settle
  - concurrency
  - dry-run
  - output
  - hide-api-warnings
  - v
# Set by the templates themselves:
wired: [require-selection, run-id, retry-count, pod-name, progress-file, message-file, summary-file, kubeconfig-file, manifest,
  to-file, from-file, identity-key, require-encryption, save, parts-file]
# Of no use in a pod:
commandLineOnly: [kubeconfig, to-kubeconfig, conversion, to-directory, from-directory, backup, identity, config]

# How many pods of a sweep move batches at a time, unless the run says otherwise.
parallelism: 4

# The order of a move.
move: [preflight, pause, copy, reown, patch-fields, verify, release, unpause]

steps:
  - {name: preflight, retries: 2, timeout: 30m, description: Selects the objects and checks them against the target.}
  - {name: pause, retries: 3, timeout: 30m, description: Opens the record and pauses the Clusters on the source.}
  - {name: copy, retries: 3, timeout: 30m, description: Creates paused copies on the target.}
  - {name: reown, retries: 3, timeout: 30m, description: Sets the copies' remaining owner references.}
  - {name: patch-fields, retries: 3, timeout: 30m, description: Puts the copies' managedFields back.}
  - {name: verify, retries: 2, timeout: 30m, description: Compares both sides afresh.}
  - {name: release, retries: 3, timeout: 30m, parameters: [approved], description: "Verifies once more, commits, and deletes the originals."}
  - {name: unpause, retries: 3, timeout: 30m, parameters: [source-lost, close], description: Wakes the Clusters on the target.}
  - {name: rollback, retries: 2, timeout: 30m, parameters: [source-lost, target-lost], description: Undoes a move that has not been committed.}
  - {name: move, retries: 3, timeout: 2h, parameters: [no-rollback, batch, max-clusters, skip-unready, not-after, failure-budget, parallel],
    description: "Runs the whole move in one pod, and rolls it back if it gives up before the commit."}
  - {name: plan, retries: 2, timeout: 30m, parameters: [batch, max-clusters, skip-unready, not-after, failure-budget, parallel],
    description: "Splits the selection into batches, stores that plan, and lists the parts that can move side by side."}
  - {name: move-part, retries: 3, timeout: 2h, parameters: [part, approved], description: "Moves the batches of one part of the plan, each as a move of its own."}
  - {name: end-wave, retries: 2, timeout: 30m, description: "Undoes the batches that the run has left open, and reports on its wave."}
  - {name: backup, retries: 2, timeout: 30m, parameters: [recipient, no-pause], description: Writes the selected objects to one encrypted file.}
  - {name: restore, retries: 2, timeout: 30m, parameters: [no-rollback], description: "Restores a backup's file, and leaves its Clusters paused until unpause."}
  - {name: rebase, retries: 2, timeout: 30m, description: Changes Clusters' class and variables in place.}
  - {name: status, retries: 0, timeout: 5m, parameters: [fail-if-paused-over], description: "Shows each move, its phase, and what to run next."}
  - {name: await-cluster, retries: 3, timeout: 30m, description: Waits until the new Cluster is provisioned and answers.}
  - {name: await-providers, retries: 3, timeout: 30m, description: Waits until the target has the providers that the move needs.}

# Files that each step writes, for the engine to show.
results:
  - {name: summary, description: "The phase, exit code and counts, as JSON."}
  - {name: message, description: "Why the step failed and what to run next, or nothing."}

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

# The parameters of every template. Each is an option of the binary.
form:
  - {flag: namespace, help: The namespace of the Clusters.}
  - {flag: cluster, help: "The Clusters, joined by commas. Or give --selector or --all in options."}
  - {flag: to-kubeconfig-secret, help: "The Secret, in this namespace, with the target's kubeconfig."}
  - {flag: reason, help: "Why, such as a ticket's number."}
  - {flag: options, help: "Any other flags of pivot, as on a command line: --suspend-gitops --to-namespace prod"}

# The commands of the binary. Each is the package in steps/ that has its name without hyphens.
#   inMove       It is part of a move, in the order of this list.
#   publish      "inner" gives it a template in capi-pivot-steps, "step" also a Task and a StepAction, and "alone" also a WorkflowTemplate and a sample TaskRun.
#   ownRun       Alone, it is a run of its own, so that a retry keeps the limits of its wave.
#   file         It "writes" or "reads" a backup's file.
#   outputs      The prefix of its global outputs on Argo, so that an exit handler's do not replace those of the step that failed.
#   timeout      On Tekton. Without it, 30m.
#   description  What the engines show, where the step's own summary does not fit a pod.
steps:
  - {name: preflight, inMove: true, publish: step}
  - {name: pause, inMove: true, publish: step}
  - {name: copy, inMove: true, publish: step}
  - {name: reown, inMove: true, publish: step}
  - {name: patch-fields, inMove: true, publish: step}
  - {name: verify, inMove: true, publish: step}
  - {name: release, inMove: true, publish: step}
  - {name: unpause, inMove: true, publish: alone}
  - {name: move, publish: step, ownRun: true, timeout: 2h, description: "Run the whole move in one pod, and roll it back if it gives up before the commit."}
  - {name: stage}
  - {name: plan, publish: inner}
  - {name: rollback, publish: alone, outputs: pivot-rollback}
  - {name: status, publish: alone}
  - {name: audit, publish: alone}
  - {name: providers}
  - {name: unfence, publish: alone}
  - {name: rebase, publish: alone, ownRun: true, timeout: 24h}
  - {name: backup, publish: alone, file: writes, description: Write the selected objects to one encrypted file.}
  - {name: restore, publish: alone, file: reads}
  - {name: drill, publish: alone, file: reads}
  - {name: backups}
  - {name: check-backup}
  - {name: profiles}
  - {name: await-cluster, publish: inner}
  - {name: await-providers, publish: inner}
  - {name: move-part, publish: inner}
  - {name: end-wave, publish: inner, outputs: pivot-wave}
  - {name: await-approval}
  - {name: end-run, publish: inner, outputs: pivot-rollback}
  - {name: submit}

# The templates that have a pod for each step. Each runs its own `steps`, and then those of a move.
flows:
  - {name: move, description: "Moves Cluster API objects with a pod for each step, and rolls back on a failure before the commit."}
  - {name: bootstrap, steps: [await-cluster, install-providers, await-providers],
    description: "Waits for a new Cluster, has your step install its providers, and moves the objects into it."}

format: 1
name: tinkerbell
description: Tinkerbell
kinds:
  TinkerbellCluster.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.templateOverrideRef, kind: Template.tinkerbell.org}
  TinkerbellMachine.infrastructure.cluster.x-k8s.io:
    references:
      - {path: spec.hardwareName, kind: Hardware.tinkerbell.org}
  Hardware.tinkerbell.org:
    pause: none
    exclusive: true
    references:
      - {path: spec.bmcRef, kind: Machine.bmc.tinkerbell.org}
      - {annotation: hardware.tinkerbell.org/capt-template-override, kind: Template.tinkerbell.org}
    warn:
      if: metadata.labels.v1alpha1.tinkerbell.org/ownerName
      unless: metadata.annotations.v1alpha1.tinkerbell.org/provisioned
      reason: it lacks the annotation v1alpha1.tinkerbell.org/provisioned, so a provider from v0.6 on would reinstall it on the target
  Machine.bmc.tinkerbell.org:
    pause: none
    exclusive: true
    references:
      - {path: spec.connection.providerOptions.rpc.hmac.secrets.*, kind: Secret}
  Template.tinkerbell.org: {pause: none}
  Workflow.tinkerbell.org:
    skip: a copy has no status at first, so it would reinstall the machine
  Job.bmc.tinkerbell.org: &power
    skip: a copy has no status at first, so it would power the machine off
  Task.bmc.tinkerbell.org: *power

format: 1
name: external-secrets
description: External Secrets
kinds:
  ExternalSecret.external-secrets.io:
    pause: none
    references:
      - {path: spec.secretStoreRef, kind: SecretStore.external-secrets.io}
      - {path: spec.data.sourceRef.storeRef, kind: SecretStore.external-secrets.io}
      - {path: spec.dataFrom.sourceRef.storeRef, kind: SecretStore.external-secrets.io}
    skip:
      if: spec.dataFrom.sourceRef.generatorRef
      reason: a copy would run its generator again, and overwrite the Secret
  # A store's login belongs to the management cluster.
  SecretStore.external-secrets.io: &store
    pause: none
    ignoreReferences: [spec.provider]
  ClusterSecretStore.external-secrets.io: *store

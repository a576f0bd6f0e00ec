format: 1
name: sealed-secrets
description: Sealed Secrets
kinds:
  SealedSecret.bitnami.com:
    pause: none
    ignoreReferences: [spec.template, spec.encryptedData]

format: 1
name: helm-addon
description: The Helm add-on provider
kinds:
  # Neither heeds a Cluster's pause, and deleting a live release uninstalls its chart.
  HelmChartProxy.addons.cluster.x-k8s.io: &addon
    pause: {annotation: cluster.x-k8s.io/paused}
    # These are in the workload cluster.
    ignoreReferences: [spec.releaseName, spec.chartName]
    references:
      - {path: spec.credentials.secret, kind: Secret}
      - {path: spec.tlsConfig.caSecret, kind: Secret}
  HelmReleaseProxy.addons.cluster.x-k8s.io: *addon

# Generated from catalog.yaml by `make generate`.
name: capi-pivot
version: 0.1.0
displayName: capi-pivot
createdAt: "2026-12-25T00:00:00Z"
description: Moves Cluster API objects between management clusters, in steps that can be retried and undone.
license: Apache-2.0
category: integration-delivery
keywords: [cluster-api, pivot, clusterctl]
readme: |
  WorkflowTemplates that move Cluster API objects between management clusters. They run the image
  capi-pivot:0.1.0, which you build and push yourself. docs/argo.md in the repository is the guide.

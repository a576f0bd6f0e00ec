# Generated from catalog.yaml by `make generate`.
name: capi-pivot-unfence
version: 0.1.0
displayName: capi-pivot-unfence
createdAt: "2026-12-25T00:00:00Z"
description: "Let the source create a Cluster again that has been moved away."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

# Generated from catalog.yaml by `make generate`.
name: capi-pivot-bootstrap
version: 0.1.0
displayName: capi-pivot-bootstrap
createdAt: "2026-12-25T00:00:00Z"
description: "Waits for a new Cluster, has your step install its providers, and moves the objects into it."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

# Generated from catalog.yaml by `make generate`.
name: capi-pivot-move
version: 0.1.0
displayName: capi-pivot-move
createdAt: "2026-12-25T00:00:00Z"
description: "Moves Cluster API objects with a pod for each step, and rolls back on a failure before the commit."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

# Generated from catalog.yaml by `make generate`.
name: capi-pivot
version: 0.1.0
displayName: capi-pivot
createdAt: "2026-12-25T00:00:00Z"
description: "Shows the plan of a move, waits for its approval while the Clusters still run, moves them, and audits the target."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

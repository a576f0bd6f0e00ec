# Generated from catalog.yaml by `make generate`.
name: capi-pivot-sweep
version: 0.1.0
displayName: capi-pivot-sweep
createdAt: "2026-12-25T00:00:00Z"
description: "Moves a fleet in batches, each with a commit of its own, on several pods at a time."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

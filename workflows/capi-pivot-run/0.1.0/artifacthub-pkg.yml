# Generated from catalog.yaml by `make generate`.
name: capi-pivot-run
version: 0.1.0
displayName: capi-pivot-run
createdAt: "2026-12-25T00:00:00Z"
description: "Runs any command of pivot."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

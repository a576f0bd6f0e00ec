# Generated from catalog.yaml by `make generate`.
name: capi-pivot-steps
version: 0.1.0
displayName: capi-pivot-steps
createdAt: "2026-12-25T00:00:00Z"
description: "One template for each step, for use by templateRef."
license: Apache-2.0
readme: It runs the image capi-pivot:0.1.0, which you build and push yourself. docs/engines.md in the repository is the guide.

# Tells kustomize where a WorkflowTemplate names its image.
images:
  - {kind: WorkflowTemplate, path: "spec/templates/container/image"}
  - {kind: WorkflowTemplate, path: "spec/templates/initContainers/image"}

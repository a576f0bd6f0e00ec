# Tells kustomize where a WorkflowTemplate names its image and its pull policy.
images:
  - {kind: WorkflowTemplate, path: spec/templates/container/image}
  - {kind: WorkflowTemplate, path: spec/templates/container/imagePullPolicy}
  - {kind: WorkflowTemplate, path: spec/templates/initContainers/image}
  - {kind: WorkflowTemplate, path: spec/templates/initContainers/imagePullPolicy}

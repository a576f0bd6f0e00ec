# Tells kustomize where Tekton objects name their image: in the default of the parameter image.
images:
  - {kind: StepAction, path: spec/params/default}
  - {kind: Task, path: spec/params/default}
  - {kind: Pipeline, path: spec/params/default}

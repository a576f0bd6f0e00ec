# Tells kustomize where Tekton objects name their image and its pull policy.
images:
  - {kind: StepAction, path: spec/image}
  - {kind: Task, path: spec/steps/image}
  - {kind: Task, path: spec/steps/imagePullPolicy}
  - {kind: Pipeline, path: spec/tasks/taskSpec/stepTemplate/image}
  - {kind: Pipeline, path: spec/tasks/taskSpec/stepTemplate/imagePullPolicy}
  - {kind: Pipeline, path: spec/finally/taskSpec/stepTemplate/image}
  - {kind: Pipeline, path: spec/finally/taskSpec/stepTemplate/imagePullPolicy}
  - {kind: CronJob, path: spec/jobTemplate/spec/template/spec/containers/imagePullPolicy}

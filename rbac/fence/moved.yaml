# A Cluster that has been moved away may not be created again. docs/move.md explains.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capi-pivot-moved
  labels: {app.kubernetes.io/part-of: capi-pivot}
spec:
  # A fault in the fence must never block a write.
  failurePolicy: Ignore
  # The ConfigMap moved-NAMESPACE has each moved Cluster under its name, as "MOVE SERVER".
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
      - {apiGroups: [cluster.x-k8s.io], apiVersions: ["*"], resources: [clusters], operations: [CREATE]}
  matchConditions:
    - name: moved
      expression: params.metadata.name == 'moved-' + request.namespace && has(params.data) && object.metadata.name in params.data
  variables:
    - name: moved
      expression: string(params.data[object.metadata.name]).split(' ')
  validations:
    # A move back and a restore create it.
    - expression: has(dyn(request.options).fieldManager) && dyn(request.options).fieldManager.startsWith('capi-pivot/')
      messageExpression: >-
        'move ' + variables.moved[0] + ' took this Cluster to ' + variables.moved[1] + ', and a second one would drive the same machines; ' +
        'take it out of what applies it here, or allow it with: pivot unfence -n ' + request.namespace + ' --cluster ' + string(object.metadata.name)
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capi-pivot-moved
  labels: {app.kubernetes.io/part-of: capi-pivot}
spec:
  policyName: capi-pivot-moved
  validationActions: [Deny]
  paramRef:
    # pivot keeps the lists in the namespace that is named here.
    namespace: capi-pivot
    selector:
      matchLabels: {app.kubernetes.io/component: moved-clusters}
    parameterNotFoundAction: Allow

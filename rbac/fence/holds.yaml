# While a move holds an object, nobody else may unpause or delete it. docs/move.md explains.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: capi-pivot-holds
  labels: {app.kubernetes.io/part-of: capi-pivot}
spec:
  # A fault in the fence must never block a write.
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [UPDATE, DELETE]}
    # These are written all the time, and no move needs them held.
    excludeResourceRules:
      - {apiGroups: [""], apiVersions: ["*"], resources: [pods, nodes, endpoints, events], operations: ["*"]}
      - {apiGroups: [coordination.k8s.io, discovery.k8s.io, events.k8s.io], apiVersions: ["*"], resources: ["*"], operations: ["*"]}
  matchConditions:
    - name: held
      expression: >-
        oldObject != null && has(oldObject.metadata.managedFields) &&
        oldObject.metadata.managedFields.exists(e, has(e.manager) && e.manager.startsWith('capi-pivot/'))
  variables:
    # A hold is the entry capi-pivot/MOVE/ATTEMPT. A new copy also has one that ends in /copy, and owns every field.
    - name: holds
      expression: oldObject.metadata.managedFields.filter(e, has(e.manager) && e.manager.startsWith('capi-pivot/') && has(e.fieldsV1))
    - name: move
      expression: string(variables.holds[0].manager).split('/')[1]
    - name: attempt
      expression: string(variables.holds[0].manager).split('/')[2]
    - name: wayPast
      expression: >-
        'finish or undo the move (pivot status --name ' + variables.move + ' says how), or annotate the object with capi-pivot/unfenced=' + variables.attempt
    - name: options
      expression: "has(request.options) && request.options != null ? dyn(request.options) : dyn({})"
    - name: before
      expression: "has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : dyn({})"
    - name: after
      expression: "object != null && has(object.metadata.annotations) ? object.metadata.annotations : dyn({})"
    - name: specBefore
      expression: "has(oldObject.spec) ? oldObject.spec : dyn({})"
    - name: specAfter
      expression: "object != null && has(object.spec) ? object.spec : dyn({})"
    - name: marked
      expression: "'clusterctl.cluster.x-k8s.io/delete-for-move' in variables.before"
    - name: overridden
      expression: >-
        [variables.before, variables.after].exists(a, 'capi-pivot/unfenced' in a && a['capi-pivot/unfenced'] == variables.attempt)
    - name: mayUpdate
      expression: >-
        request.operation != 'UPDATE' || variables.overridden ||
        (has(variables.options.fieldManager) && variables.options.fieldManager.startsWith('capi-pivot'))
    - name: liftsAnnotation
      expression: >-
        variables.holds.exists(h, 'f:metadata' in h.fieldsV1 && 'f:annotations' in h.fieldsV1['f:metadata'] &&
          variables.before.exists(name, ('f:' + name) in h.fieldsV1['f:metadata']['f:annotations'] &&
            (!h.manager.endsWith('/copy') || name.contains('paus')) &&
            (!(name in variables.after) || (variables.before[name] != '' && variables.after[name] != variables.before[name]))))
    # A new copy does not show which of its fields is the pause, so none that is true may change.
    - name: liftsField
      expression: >-
        variables.holds.exists(h, 'f:spec' in h.fieldsV1 && variables.specBefore.exists(name, ('f:' + name) in h.fieldsV1['f:spec'] &&
          (type(variables.specBefore[name]) == map
            ? variables.specBefore[name].exists(below, ('f:' + below) in h.fieldsV1['f:spec']['f:' + name] && variables.specBefore[name][below] == true &&
                !(name in variables.specAfter && below in variables.specAfter[name] && variables.specAfter[name][below] == true))
            : variables.specBefore[name] == true && !(name in variables.specAfter && variables.specAfter[name] == true))))
  validations:
    # A DELETE names no field manager. The mover's own come after its mark, and are conditional; so are its dry runs.
    - expression: >-
        request.operation != 'DELETE' || variables.overridden || (has(variables.options.preconditions) &&
          (request.dryRun == true || (variables.marked && has(variables.options.preconditions.resourceVersion))))
      messageExpression: "'move ' + variables.move + ' holds this object, so it may not be deleted; ' + variables.wayPast"
      reason: Forbidden
    - expression: variables.mayUpdate || !(variables.liftsAnnotation || variables.liftsField)
      messageExpression: "'move ' + variables.move + ' holds this object, so it may not be unpaused; ' + variables.wayPast"
      reason: Forbidden
    - expression: >-
        variables.mayUpdate || !variables.marked || !has(object.metadata.finalizers) ||
        object.metadata.finalizers.all(f, has(oldObject.metadata.finalizers) && f in oldObject.metadata.finalizers)
      messageExpression: "'move ' + variables.move + ' is deleting this object, so it takes no new finalizer; ' + variables.wayPast"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: capi-pivot-holds
  labels: {app.kubernetes.io/part-of: capi-pivot}
spec:
  policyName: capi-pivot-holds
  validationActions: [Deny]

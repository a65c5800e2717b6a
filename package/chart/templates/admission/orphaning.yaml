{{- $mode := .Values.admission.orphaning.mode }}
{{- if ne $mode "Disabled" }}
{{ include "holdfast.policy" (list . "holdfast-orphaning") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [holdfast.fn.crossplane.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: {{ include "holdfast.plurals" (list . false) }}
  variables:
    # In the API server's own order: the older option, the newer one, then the object's finalizer.
    - name: orphans
      expression: >-
        request.?options.?orphanDependents.hasValue() ? request.options.orphanDependents == true
        : request.?options.?propagationPolicy.hasValue() ? request.options.propagationPolicy == 'Orphan'
        : 'orphan' in oldObject.metadata.?finalizers.orValue([])
  validations:
    - expression: "!variables.orphans"
      messageExpression: >-
        'Orphaning ' + request.kind.kind + ' ' + oldObject.metadata.namespace + '/' + oldObject.metadata.name
        + ' would leave its role and grants working with no claim. Delete it with --cascade=background.'
{{ include "holdfast.binding" (list . "holdfast-orphaning" $mode) }}
{{- end }}

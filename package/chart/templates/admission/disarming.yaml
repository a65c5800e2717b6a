{{- /*
Disarming takes a reconcile, and Crossplane does not call the function on deletion. Until the status says
Retain, the parts still carry Delete. Arming is partly the claim's and partly its environment's, and one
policy cannot judge both: with parameters, it is skipped altogether when there are none.
*/}}
{{- define "holdfast.destructiveDeletes" -}}
matchConstraints:
  resourceRules:
    - apiGroups: [holdfast.fn.crossplane.io]
      apiVersions: ["*"]
      operations: [DELETE]
      resources: {{ include "holdfast.plurals" (list . true) }}
variables:
  # A collection delete has no request.name.
  - name: claim
    expression: oldObject.metadata.namespace + '/' + oldObject.metadata.name
  - name: message
    expression: >-
      request.kind.kind + ' ' + variables.claim + ' is no longer armed, but its status still says onDelete: Delete,'
      + ' so deleting it now would destroy its data. Wait until status.onDelete is Retain.'
matchConditions:
  - name: would-destroy-data
    expression: oldObject.?status.?onDelete.orValue('') == 'Delete'
  # The garbage collector repeats a foreground deletion. Refusing that would save no data.
  - name: is-not-already-going
    expression: "!has(oldObject.metadata.deletionTimestamp)"
{{- end }}

{{- $mode := .Values.admission.disarming.mode }}
{{- if ne $mode "Disabled" }}
{{ include "holdfast.policy" (list . "holdfast-disarming") }}
  {{- include "holdfast.destructiveDeletes" . | nindent 2 }}
  validations:
    - expression: >-
        oldObject.?spec.?deletionPolicy.orValue('Retain') == 'Delete'
        && oldObject.?spec.?management.orValue(oldObject.?spec.?importName.hasValue() ? 'Observe' : 'Full') == 'Full'
        && (oldObject.?status.?ephemeral.orValue(false)
          || oldObject.metadata.?annotations[?'holdfast.fn.crossplane.io/confirm-destroy'].orValue('') == variables.claim)
      messageExpression: variables.message
{{ include "holdfast.binding" (list . "holdfast-disarming" $mode) }}
{{ include "holdfast.policy" (list . "holdfast-disarming-environment") }}
  paramKind:
    apiVersion: apiextensions.crossplane.io/v1beta1
    kind: EnvironmentConfig
  {{- include "holdfast.destructiveDeletes" . | nindent 2 }}
    - name: is-its-environment
      expression: params.metadata.name == oldObject.?spec.?environment.orValue('holdfast')
  validations:
    # An import is never a preview. The replacements turn a glob into a regular expression.
    - expression: >-
        params.?data.?management.orValue('Full') != 'Observe'
        && ((params.?data.?ephemeral.orValue(false) == true && !oldObject.?spec.?importName.hasValue())
          || params.?data.?allowDestroy.orValue([]).exists(glob, variables.claim.matches(
            '^' + glob.replace('.', '[.]').replace('*', '.*').replace('?', '.').replace('[!', '[^') + '$')))
      messageExpression: variables.message
{{ include "holdfast.binding" (list . "holdfast-disarming-environment" $mode) }}
  {{- include "holdfast.everyParam" . | nindent 2 }}
{{- end }}

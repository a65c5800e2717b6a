{{- /* Whether deleting this object deletes its store. An explicit Delete overrides deletionPolicy: Orphan. */}}
{{- define "holdfast.deletesItsStore" -}}
{{ . }}.?spec.?managementPolicies.orValue(['*']).exists(p,
  p == 'Delete' || (p == '*' && {{ . }}.?spec.?deletionPolicy.orValue('Delete') != 'Orphan'))
&& !(variables.kind == 'sql.gcp/Database' && {{ . }}.?spec.?forProvider.?deletionPolicy.orValue('') == 'ABANDON')
{{- end }}

{{- $settings := .Values.admission.dataRetention }}
{{- if ne $settings.mode "Disabled" }}
{{ include "holdfast.policy" (list . "holdfast-data-retention") }}
  matchConstraints:
    {{- include "holdfast.writesTo" (include "holdfast.catalogue" . | fromYaml).stores | nindent 4 }}
  matchConditions:
    {{- include "holdfast.actsOnTheCloud" . | nindent 4 }}
  variables:
    {{- include "holdfast.managedVariables" . | nindent 4 }}
    - name: deletes
      expression: >-
        {{- include "holdfast.deletesItsStore" "object" | nindent 8 }}
    - name: mark
      expression: object.metadata.?annotations[?'holdfast.fn.crossplane.io/armed'].orValue('')
    - name: armingClaims
      expression: >-
        object.metadata.?ownerReferences.orValue([]).filter(owner,
          owner.?controller.orValue(false) && owner.apiVersion.startsWith('holdfast.fn.crossplane.io/')
          && variables.mark == object.metadata.?namespace.orValue('') + '/' + owner.name)
    # The provider late-initialises an armed part's spec, and has no right to the claim's status.
    - name: wasArmed
      expression: >-
        oldObject != null
        && oldObject.metadata.?annotations[?'holdfast.fn.crossplane.io/armed'].orValue('') == variables.mark
        && {{ include "holdfast.deletesItsStore" "oldObject" | indent 8 | trim }}
  validations:
    # Anyone can type an annotation and an owner reference. So they count only from a user who may write the
    # claim's status, as Crossplane may.
    - expression: >-
        !variables.deletes
        || variables.armingClaims.exists(claim, variables.wasArmed
          || authorizer.group('holdfast.fn.crossplane.io').resource(claim.kind.lowerAscii() + 's').subresource('status')
            .namespace(object.metadata.namespace).name(claim.name).check('update').allowed())
      messageExpression: >-
        variables.subject + ' would be deleted in the cloud with this object, and no claim armed it.'
        + ' Set spec.managementPolicies to [Observe, Create, Update, LateInitialize], or use a claim.'
{{ include "holdfast.binding" (list . "holdfast-data-retention" $settings.mode) }}
{{- end }}

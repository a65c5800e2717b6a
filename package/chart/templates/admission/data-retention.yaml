{{- /* Whether deleting this object deletes its store. An explicit Delete overrides deletionPolicy: Orphan. */}}
{{- define "holdfast.deletesItsStore" -}}
{{ . }}.?spec.?managementPolicies.orValue(['*']).exists(p,
  p == 'Delete' || (p == '*' && {{ . }}.?spec.?deletionPolicy.orValue('Delete') != 'Orphan'))
&& !(variables.kind == 'sql.gcp/Database' && {{ . }}.?spec.?forProvider.?deletionPolicy.orValue('') == 'ABANDON')
{{- end }}

{{- $settings := .Values.admission.dataRetention }}
{{- if ne $settings.mode "Disabled" }}
{{- $stores := dict
  "s3.aws" (list "buckets" "directorybuckets")
  "rds.aws" (list "instances" "clusters")
  "elasticache.aws" (list "replicationgroups" "clusters" "serverlesscaches")
  "storage.gcp" (list "buckets")
  "sql.gcp" (list "databaseinstances" "databases")
  "redis.gcp" (list "instances" "clusters")
  "memorystore.gcp" (list "instances")
}}
{{ include "holdfast.policy" (list . "holdfast-data-retention") }}
  matchConstraints:
    {{- include "holdfast.writesTo" $stores | nindent 4 }}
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
    # The provider writes to an armed part's spec as well.
    - name: wasArmed
      expression: >-
        oldObject != null
        && oldObject.metadata.?annotations[?'holdfast.fn.crossplane.io/armed'].orValue('') == variables.mark
        && {{ include "holdfast.deletesItsStore" "oldObject" | indent 8 | trim }}
  validations:
    # Anyone can type an annotation and an owner reference. Only Crossplane, and whoever else may write the
    # claim's status, speaks for the claim.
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

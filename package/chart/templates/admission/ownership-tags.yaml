{{- $settings := .Values.admission.ownershipTags }}
{{- if ne $settings.mode "Disabled" }}
{{ include "holdfast.policy" (list . "holdfast-ownership-tags") }}
  matchConstraints:
    {{- include "holdfast.anyGroup" "[CREATE, UPDATE]" | nindent 4 }}
  matchConditions:
    # A policy cannot see a schema, so an omitted `tags` says nothing and the kinds must be listed. Any other
    # AWS kind shows that it is taggable when its provider adds tags of its own, which is before it creates.
    - name: is-taggable
      expression: >-
        request.kind.group.endsWith('.upbound.io') && (
          request.kind.group.replace('.m.upbound.io', '').replace('.upbound.io', '') + '/' + request.kind.kind in [
            'eks.aws/PodIdentityAssociation', 'iam.aws/Role', 'rds.aws/Instance', 'rds.aws/Cluster',
            's3.aws/Bucket', 's3.aws/DirectoryBucket', 'elasticache.aws/ReplicationGroup', 'elasticache.aws/Cluster',
            'elasticache.aws/ServerlessCache', 'elasticache.aws/User', 'elasticache.aws/UserGroup',
            'storage.gcp/Bucket', 'redis.gcp/Instance', 'redis.gcp/Cluster', 'memorystore.gcp/Instance',
            'sql.gcp/DatabaseInstance']
          || (request.kind.group.matches('[.]aws([.]m)?[.]upbound[.]io$')
            && type(object.?spec.?forProvider.?tags.orValue(null)) == map))
    {{- include "holdfast.actsOnTheCloud" . | nindent 4 }}
  variables:
    {{- include "holdfast.managedVariables" . | nindent 4 }}
    {{- include "holdfast.constant" (list "required" $settings.required) | nindent 4 }}
    {{- include "holdfast.constant" (list "partTags" (include "holdfast.catalogue" . | fromYaml).partTags) | nindent 4 }}
    - name: field
      expression: >-
        variables.kind.contains('.aws/') ? 'tags'
        : variables.kind == 'sql.gcp/DatabaseInstance' ? 'settings.userLabels' : 'labels'
    # Older cluster-scoped versions hold the settings in a list.
    - name: settings
      expression: >-
        type(variables.forProvider.?settings.orValue({})) == list
        ? variables.forProvider.settings[?0].orValue({}) : variables.forProvider.?settings.orValue({})
    # initProvider does not count: a resource that already exists in the cloud is adopted without it.
    - name: tags
      expression: >-
        variables.field == 'settings.userLabels'
        ? variables.settings.?userLabels.orValue({}) : variables.forProvider[?variables.field].orValue({})
    - name: missing
      expression: >-
        (variables.required + variables.partTags.filter(key, !(key in variables.required)
          && object.metadata.?labels[?'holdfast.fn.crossplane.io/lifecycle'].hasValue()))
        .filter(key, variables.tags[?key].orValue('').trim() == '')
  validations:
    - expression: size(variables.missing) == 0
      messageExpression: >-
        variables.subject + ' lacks ownership tags in spec.forProvider.' + variables.field + ': '
        + variables.missing.join(', ') + '.'
{{ include "holdfast.binding" (list . "holdfast-ownership-tags" $settings.mode) }}
{{- end }}

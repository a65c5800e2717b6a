{{- $settings := .Values.admission.ownershipTags }}
{{- if ne $settings.mode "Disabled" }}
{{- $catalogue := include "holdfast.catalogue" . | fromYaml }}
{{ include "holdfast.policy" (list . "holdfast-ownership-tags") }}
  matchConstraints:
    {{- include "holdfast.anyGroup" "[CREATE, UPDATE]" | nindent 4 }}
  matchConditions:
    # A policy cannot see a schema, so an omitted `tags` says nothing and the kinds must be listed. Any other
    # AWS kind shows that it is taggable when its provider adds tags of its own, which is before it creates.
    - name: is-taggable
      expression: >-
        request.kind.group.endsWith('.upbound.io') && (
          request.kind.group.replace('.m.upbound.io', '').replace('.upbound.io', '') + '/' + request.kind.kind
            in {{ keys $catalogue.tagFields | sortAlpha | toJson }}
          || (request.kind.group.matches('[.]aws([.]m)?[.]upbound[.]io$')
            && type(object.?spec.?forProvider.?tags.orValue(null)) == map))
    {{- include "holdfast.actsOnTheCloud" . | nindent 4 }}
  variables:
    {{- include "holdfast.managedVariables" . | nindent 4 }}
    {{- include "holdfast.constant" (list "required" $settings.required) | nindent 4 }}
    {{- include "holdfast.constant" (list "partTags" $catalogue.partTags) | nindent 4 }}
    {{- include "holdfast.constant" (list "tagFields" $catalogue.tagFields) | nindent 4 }}
    - name: path
      expression: variables.tagFields[?variables.kind].orValue(['tags'])
    # initProvider does not count: a resource that already exists in the cloud is adopted without it.
    - name: block
      expression: >-
        size(variables.path) == 1 ? variables.forProvider : variables.forProvider[?variables.path[0]].orValue({})
    # Older cluster-scoped versions hold a nested block in a list.
    - name: tags
      expression: >-
        (type(variables.block) == list ? variables.block[?0].orValue({}) : variables.block)
        [?variables.path[size(variables.path) - 1]].orValue({})
    - name: missing
      expression: >-
        (variables.required + variables.partTags.filter(key, !(key in variables.required)
          && object.metadata.?labels[?'holdfast.fn.crossplane.io/lifecycle'].hasValue()))
        .filter(key, variables.tags[?key].orValue('').trim() == '')
  validations:
    - expression: size(variables.missing) == 0
      messageExpression: >-
        variables.subject + ' lacks ownership tags in spec.forProvider.' + variables.path.join('.') + ': '
        + variables.missing.join(', ') + '.'
{{ include "holdfast.binding" (list . "holdfast-ownership-tags" $settings.mode) }}
{{- end }}

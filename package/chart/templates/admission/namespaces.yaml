{{- $mode := .Values.admission.namespaces.mode }}
{{- if ne $mode "Disabled" }}
{{- range $kind, $claim := (include "holdfast.catalogue" . | fromYaml).claims }}
{{- $name := printf "holdfast-namespaces-%s" $claim.plural }}
{{ include "holdfast.policy" (list $ $name) }}
  {{- include "holdfast.namespaceDeletesWith" $kind | nindent 2 }}
  validations:
    # A preview is meant to go with its namespace.
    - expression: params.?status.?ephemeral.orValue(false) == true
      messageExpression: >-
        'Namespace ' + oldObject.metadata.name + ' still holds {{ $kind }} ' + params.metadata.name
        + '. Delete its claims first, and wait until their managed resources are gone.'
{{ include "holdfast.binding" (list $ $name $mode) }}
  {{- include "holdfast.everyParam" $ | nindent 2 }}
{{- end }}
{{- end }}

{{- $mode := .Values.admission.namespaces.mode }}
{{- if ne $mode "Disabled" }}
{{- /*
A policy cannot list objects, but it runs once for each of its parameters, and those are looked up in the
request's namespace: here, the one being deleted. It has one paramKind, so each claim kind has a policy.
*/}}
{{- range $kind, $claim := (include "holdfast.catalogue" . | fromYaml).claims }}
{{- $name := printf "holdfast-namespaces-%s" $claim.plural }}
{{ include "holdfast.policy" (list $ $name) }}
  paramKind:
    apiVersion: holdfast.fn.crossplane.io/v1alpha1
    kind: {{ $kind }}
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [DELETE]
        resources: [namespaces]
  matchConditions:
    - name: is-not-already-going
      expression: "!has(oldObject.metadata.deletionTimestamp)"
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

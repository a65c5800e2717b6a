{{- $settings := .Values.admission.permissionsBoundary }}
{{- if ne $settings.mode "Disabled" }}
{{- $approved := $settings.extraBoundaries }}
{{- range .Values.environments }}
  {{- $approved = append $approved (dig "permissionsBoundary" "" (.aws | default dict)) }}
{{- end }}
{{- $users := list "users" "accesskeys" "userloginprofiles" "userpolicyattachments" "usersshkeys" "servicespecificcredentials" "signingcertificates" }}
{{ include "holdfast.policy" (list . "holdfast-permissions-boundary") }}
  matchConstraints:
    {{- include "holdfast.writesTo" (dict "iam.aws" (prepend $users "roles")) | nindent 4 }}
  matchConditions:
    {{- include "holdfast.actsOnTheCloud" . | nindent 4 }}
  variables:
    {{- include "holdfast.managedVariables" . | nindent 4 }}
    {{- include "holdfast.constant" (list "approved" ($approved | compact | uniq | sortAlpha)) | nindent 4 }}
  validations:
    - expression: request.kind.kind == 'Role'
      messageExpression: >-
        variables.subject + ': IAM users and their long-lived credentials are not allowed. Use an IdentityClaim.'
    # initProvider alone is not enough: a role that already exists in AWS is adopted without it.
    - expression: >-
        request.kind.kind != 'Role'
        || (variables.forProvider.?permissionsBoundary.orValue('') in variables.approved
          && (!has(variables.initProvider.permissionsBoundary)
            || variables.initProvider.permissionsBoundary in variables.approved))
      messageExpression: >-
        variables.subject + ' needs an approved spec.forProvider.permissionsBoundary, and no other in initProvider.'
        + ' Approved: [' + variables.approved.join(', ') + '].'
{{ include "holdfast.binding" (list . "holdfast-permissions-boundary" $settings.mode) }}
{{- end }}

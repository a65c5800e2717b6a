{{- if .Values.guards.enabled }}
{{- $catalogue := include "holdfast.catalogue" . | fromYaml }}
{{- range $name, $spec := $catalogue.guards }}
{{- include "holdfast.guard" (list $ $name $spec) }}
{{- end }}

{{- range $name, $provider := include "holdfast.providers" . | fromYaml }}
{{- $_ := set $catalogue.providerGuard.of.resourceRef "name" $name }}
{{- include "holdfast.guard" (list $ (printf "holdfast-%s" $provider.repository) $catalogue.providerGuard) }}
{{- end }}
{{- end }}

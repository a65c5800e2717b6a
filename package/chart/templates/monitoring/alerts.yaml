{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.alerts.enabled }}
{{- $rules := .Files.Get "files/alerts.yaml" | fromYaml }}
{{- $known := list }}
{{- $groups := list }}
{{- range $group := $rules.groups }}
  {{- $kept := list }}
  {{- range $rule := $group.rules }}
    {{- $known = append $known $rule.alert }}
    {{- $link := $rule.annotations.runbook_url | replace "docs/runbook.md" $monitoring.alerts.runbookUrl }}
    {{- $_ := set $rule.annotations "runbook_url" $link }}
    {{- $_ := set $rule "labels" (merge $rule.labels $monitoring.alerts.labels) }}
    {{- if not (has $rule.alert $monitoring.alerts.disabled) }}{{ $kept = append $kept $rule }}{{ end }}
  {{- end }}
  {{- if $kept }}{{ $groups = append $groups (set $group "rules" $kept) }}{{ end }}
{{- end }}
{{- range $monitoring.alerts.disabled }}
  {{- if not (has . $known) }}
    {{- fail (printf "monitoring.alerts.disabled: no alert is named %s. The names are: %s" . (join ", " $known)) }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: holdfast
  namespace: {{ .Values.crossplaneNamespace | quote }}
  labels:
    {{- merge (dict) $monitoring.labels (include "holdfast.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}

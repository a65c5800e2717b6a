{{- $monitoring := .Values.monitoring }}
{{- $selectors := dict
  "function" (dict "key" "pkg.crossplane.io/function" "operator" "In" "values" (list "function-holdfast"))
  "crossplane" (dict "key" "app" "operator" "In" "values" (list "crossplane"))
  "providers" (dict "key" "pkg.crossplane.io/provider" "operator" "Exists")
  "state-metrics" (dict "key" "app" "operator" "In" "values" (list "holdfast-state-metrics"))
}}
{{- if $monitoring.podMonitors.enabled }}
{{- range $target := $monitoring.podMonitors.targets }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: holdfast-{{ $target }}
  namespace: {{ $.Values.crossplaneNamespace | quote }}
  labels:
    {{- merge (dict) $monitoring.labels (include "holdfast.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchExpressions:
      - {{ index $selectors $target | toJson }}
  podMetricsEndpoints:
    - port: metrics
      {{- if eq $target "state-metrics" }}
      # It sends each claim's namespace, which its own must not replace.
      honorLabels: true
      {{- end }}
{{- end }}
{{- end }}

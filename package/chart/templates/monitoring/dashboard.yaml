{{- $dashboard := .Values.monitoring.dashboard }}
{{- if $dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: holdfast-dashboard
  namespace: {{ $dashboard.namespace | default .Values.crossplaneNamespace | quote }}
  labels:
    {{- merge (dict) $dashboard.labels (include "holdfast.labels" . | fromYaml) | toYaml | nindent 4 }}
data:
  holdfast.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}

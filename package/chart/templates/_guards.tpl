{{/*
One ClusterUsage, from (list $ NAME SPEC).

Helm never deletes a guard. It would do so just before the object it guards, so an upgrade that dropped a
provider, or an uninstall that skipped its hook, would go straight through.
*/}}
{{- define "holdfast.guard" }}
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: {{ index . 1 }}
  labels:
    {{- include "holdfast.labels" (index . 0) | nindent 4 }}
  annotations:
    {{- include "holdfast.keep" (index . 0) | nindent 4 }}
spec:
  {{- index . 2 | toYaml | nindent 2 }}
{{- end }}

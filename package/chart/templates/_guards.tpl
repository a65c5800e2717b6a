{{/*
One ClusterUsage, from (list $ NAME APIVERSION KIND TARGET REASON).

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
    {{- include "holdfast.keep" . | nindent 4 }}
spec:
  of:
    apiVersion: {{ index . 2 }}
    kind: {{ index . 3 }}
    resourceRef:
      name: {{ index . 4 }}
  reason: {{ index . 5 }}
{{- end }}

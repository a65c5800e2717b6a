# Kept on uninstall: it owns the XRDs, which own the CRDs, and deleting a CRD deletes every claim.
apiVersion: pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: configuration-holdfast
  labels:
    {{- include "holdfast.labels" . | nindent 4 }}
    {{- include "holdfast.inUse" . | nindent 4 }}
  annotations:
    {{- include "holdfast.keep" . | nindent 4 }}
spec:
  package: {{ include "holdfast.package" (list . .Values.configuration) | quote }}
  {{- if .Values.pullSecrets }}
  packagePullSecrets: {{ include "holdfast.pullSecrets" . }}
  {{- end }}

{{- $settings := .Values.monitoring.stateMetrics }}
{{- if $settings.enabled }}
{{- $catalogue := include "holdfast.catalogue" . | fromYaml }}
{{- $config := .Files.Get "files/kube-state-metrics.yaml" }}
{{- $plurals := dict }}
{{- range $catalogue.claims }}
  {{- $_ := set $plurals "holdfast.fn.crossplane.io" (append (get $plurals "holdfast.fn.crossplane.io" | default list) .plural) }}
{{- end }}
{{- range $kinds := $catalogue.kinds }}
  {{- range $kinds }}
    {{- $name := splitn "." 2 . }}
    {{- $_ := set $plurals $name._1 (append (get $plurals $name._1 | default list) $name._0) }}
  {{- end }}
{{- end }}
# A kube-state-metrics of Holdfast's own, so that the cluster's need not be reconfigured.
apiVersion: v1
kind: ConfigMap
metadata:
  name: holdfast-state-metrics
  namespace: {{ .Values.crossplaneNamespace | quote }}
  labels:
    {{- include "holdfast.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: holdfast-state-metrics
  namespace: {{ .Values.crossplaneNamespace | quote }}
  labels:
    {{- include "holdfast.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: holdfast-state-metrics
  labels:
    {{- include "holdfast.labels" . | nindent 4 }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  {{- range $group, $resources := $plurals }}
  - apiGroups: [{{ $group }}]
    resources: {{ toJson $resources }}
    verbs: [list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: holdfast-state-metrics
  labels:
    {{- include "holdfast.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: holdfast-state-metrics
subjects:
  - kind: ServiceAccount
    name: holdfast-state-metrics
    namespace: {{ .Values.crossplaneNamespace | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: holdfast-state-metrics
  namespace: {{ .Values.crossplaneNamespace | quote }}
  labels:
    {{- include "holdfast.labels" . | nindent 4 }}
spec:
  # Two would report every claim twice.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: holdfast-state-metrics
  template:
    metadata:
      labels:
        app: holdfast-state-metrics
        {{- include "holdfast.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config | quote }}
    spec:
      serviceAccountName: holdfast-state-metrics
      {{- if .Values.pullSecrets }}
      imagePullSecrets: {{ include "holdfast.pullSecrets" . }}
      {{- end }}
      securityContext:
        {{- include "holdfast.podSecurityContext" . | nindent 8 }}
      containers:
        - name: kube-state-metrics
          image: {{ quote $settings.image }}
          args:
            - --custom-resource-state-only
            - --custom-resource-state-config-file=/config/config.yaml
          ports:
            - name: metrics
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /healthz
              port: metrics
          resources: {{ toJson $settings.resources }}
          securityContext:
            {{- include "holdfast.securityContext" . | nindent 12 }}
          volumeMounts:
            - name: config
              mountPath: /config
              readOnly: true
      volumes:
        - name: config
          configMap:
            name: holdfast-state-metrics
{{- end }}

{{- define "holdfast.labels" -}}
app.kubernetes.io/name: holdfast
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* What the function composes and grants. `make generate` writes the file from its code. */}}
{{- define "holdfast.catalogue" -}}
{{ .Files.Get "files/catalogue.yaml" }}
{{- end }}

{{/* A package reference, from (list REGISTRY REPOSITORY TAG-OR-DIGEST). */}}
{{- define "holdfast.reference" -}}
{{- $version := index . 2 -}}
{{ index . 0 | trimSuffix "/" }}/{{ index . 1 }}{{ hasPrefix "sha256:" $version | ternary "@" ":" }}{{ $version }}
{{- end }}

{{/* One of Holdfast's own packages, from (list $ .Values.function). */}}
{{- define "holdfast.package" -}}
{{- $root := index . 0 -}}
{{- $package := index . 1 -}}
{{- $registry := required "Set `registry` to where the Holdfast packages were pushed." $root.Values.registry -}}
{{ include "holdfast.reference" (list $registry $package.repository ($package.version | default $root.Chart.AppVersion)) }}
{{- end }}

{{- define "holdfast.pullSecrets" -}}
{{- $references := list -}}
{{- range .Values.pullSecrets }}{{ $references = append $references (dict "name" .) }}{{ end -}}
{{ toJson $references }}
{{- end }}

{{/* Annotations that stop Helm, Argo CD and Flux from deleting an object. */}}
{{- define "holdfast.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}

{{/*
The label that sends a deletion to Crossplane's webhook. A ClusterUsage adds it too, but a replace strips
it, and the object would be unguarded until the next poll.
*/}}
{{- define "holdfast.inUse" -}}
crossplane.io/in-use: "true"
{{- end }}

{{- define "holdfast.podSecurityContext" -}}
runAsNonRoot: true
runAsUser: 2000
runAsGroup: 2000
seccompProfile:
  type: RuntimeDefault
{{- end }}

{{/* A runtime config's securityContext replaces Crossplane's, so this restates its defaults. */}}
{{- define "holdfast.securityContext" -}}
runAsNonRoot: true
runAsUser: 2000
runAsGroup: 2000
privileged: false
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/*
The providers to install, by object name: a cloud's family provider, and one for each service it uses.
The name is the one Crossplane gives a dependency. Under any other, a provider added later could bring a second family.
*/}}
{{- define "holdfast.providers" -}}
{{- $catalogue := include "holdfast.catalogue" . | fromYaml -}}
{{- $providers := dict -}}
{{- range $cloud, $settings := .Values.providers -}}
  {{- if $settings.install -}}
    {{- $services := dict (printf "provider-family-%s" $cloud) "" -}}
    {{- range index $catalogue.kinds $cloud -}}
      {{- $service := index (splitList "." .) 1 -}}
      {{- $_ := set $services (printf "provider-%s-%s" $cloud $service) $service -}}
    {{- end -}}
    {{- range $repository, $service := $services -}}
      {{- $path := append ($settings.registry | trimSuffix "/" | splitList "/" | rest) $repository | join "-" -}}
      {{- $name := $path | replace "." "-" | replace "_" "" | trunc 63 | trimSuffix "-" -}}
      {{- $_ := set $providers $name (dict "cloud" $cloud "repository" $repository "service" $service) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{ toYaml $providers }}
{{- end }}

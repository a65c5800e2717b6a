{{- range $name, $provider := include "holdfast.providers" . | fromYaml }}
{{- $settings := index $.Values.providers $provider.cloud }}
---
apiVersion: pkg.crossplane.io/v1
kind: Provider
metadata:
  name: {{ $name }}
  labels:
    {{- include "holdfast.labels" $ | nindent 4 }}
    {{- include "holdfast.inUse" $ | nindent 4 }}
spec:
  package: {{ include "holdfast.reference" (list $settings.registry $provider.repository $settings.version) | quote }}
  # The chart installs the family provider itself. As a dependency, Crossplane would bring it back at its
  # newest version in the middle of an uninstall.
  skipDependencyResolution: true
  runtimeConfigRef:
    name: holdfast-{{ $provider.repository }}
---
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: holdfast-{{ $provider.repository }}
  labels:
    {{- include "holdfast.labels" $ | nindent 4 }}
spec:
  serviceAccountTemplate:
    metadata:
      # Left to Crossplane, the name changes with every upgrade, and the cloud's trust in it breaks.
      name: {{ $provider.repository }}
      {{- with $settings.serviceAccountAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
  {{- with $settings.resources }}
  deploymentTemplate:
    spec:
      selector: {}
      template:
        spec:
          containers:
            - name: package-runtime
              resources: {{ toJson . }}
  {{- end }}
{{- end }}

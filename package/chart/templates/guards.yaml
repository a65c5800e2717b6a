{{- if .Values.guards.enabled }}
{{- $claims := "Deleting it deletes Holdfast claims in every namespace, and the data of armed ones." }}
{{- include "holdfast.guard" (list . "holdfast-configuration" "pkg.crossplane.io/v1" "Configuration" "configuration-holdfast" $claims) }}

{{- range (include "holdfast.catalogue" . | fromYaml).claims }}
{{- $name := printf "%s.holdfast.fn.crossplane.io" .plural }}
{{- include "holdfast.guard" (list $ (printf "holdfast-xrd-%s" .plural) "apiextensions.crossplane.io/v2" "CompositeResourceDefinition" $name $claims) }}
{{- include "holdfast.guard" (list $ (printf "holdfast-crd-%s" .plural) "apiextensions.k8s.io/v1" "CustomResourceDefinition" $name $claims) }}
{{- end }}

{{- $frozen := "Without it Holdfast claims stay Ready while no edit takes effect, not even disarming." }}
{{- include "holdfast.guard" (list . "holdfast-function" "pkg.crossplane.io/v1" "Function" "function-holdfast" $frozen) }}

{{- $stranded := "Deleting it deletes its managed resources with no controller left to clean up after them." }}
{{- range $name, $provider := include "holdfast.providers" . | fromYaml }}
{{- include "holdfast.guard" (list $ (printf "holdfast-%s" $provider.repository) "pkg.crossplane.io/v1" "Provider" $name $stranded) }}
{{- end }}
{{- end }}

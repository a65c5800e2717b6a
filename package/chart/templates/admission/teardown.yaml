{{- /*
A provider touches no managed resource, even to let go of it, until the resource has a ProviderConfigUsage,
and nothing can be created in a namespace that is being deleted. So a usage that goes before its resource
leaves the role in the cloud and the namespace Terminating for ever. Two things remove usages early: the
namespace controller, and the garbage collector when their owner is deleted in the foreground.
*/}}
{{- $mode := .Values.admission.teardown.mode }}
{{- if ne $mode "Disabled" }}
{{- $clouds := (include "holdfast.catalogue" . | fromYaml).kinds | keys | sortAlpha }}
{{ include "holdfast.policy" (list . "holdfast-teardown-usages") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [{{ join ".m.upbound.io, " $clouds }}.m.upbound.io]
        apiVersions: ["*"]
        operations: [DELETE]
        resources: [providerconfigusages]
  matchConditions:
    - name: has-an-owner
      expression: size(oldObject.metadata.?ownerReferences.orValue([])) > 0
  validations:
    # The garbage collector names the UID, and comes when the owner has gone. The namespace controller does not.
    - expression: >-
        {{ include "holdfast.namespaceIsStaying" . }} || request.?options.?preconditions.?uid.hasValue()
      messageExpression: >-
        'The provider needs this ProviderConfigUsage until ' + oldObject.metadata.ownerReferences[0].kind + ' '
        + oldObject.metadata.ownerReferences[0].name + ' has gone. It is then removed by itself.'
{{ include "holdfast.routineBinding" (list . "holdfast-teardown-usages" $mode) }}
{{ include "holdfast.policy" (list . "holdfast-teardown-foreground") }}
  matchConstraints:
    {{- include "holdfast.anyGroup" "[DELETE]" | nindent 4 }}
  matchConditions:
    - name: is-a-managed-resource
      expression: request.resource.group.matches('[.]({{ join "|" $clouds }})[.]m[.]upbound[.]io$')
    - name: is-in-the-foreground
      expression: request.?options.?propagationPolicy.orValue('') == 'Foreground'
  validations:
    # Nothing is lost: the namespace controller deletes the resource in the background.
    - expression: {{ include "holdfast.namespaceIsStaying" . | toJson }}
      messageExpression: >-
        request.kind.kind + ' ' + oldObject.metadata.name + ' goes with its namespace. Deleting it in the'
        + ' foreground would remove the ProviderConfigUsage that its provider needs.'
{{ include "holdfast.routineBinding" (list . "holdfast-teardown-foreground" $mode) }}
{{- /* A foreground deletion that began earlier may have taken the usages already, so it has to end first. */}}
{{- range $kind, $claim := (include "holdfast.catalogue" . | fromYaml).claims }}
{{- $name := printf "holdfast-teardown-%s" $claim.plural }}
{{ include "holdfast.policy" (list $ $name) }}
  {{- include "holdfast.namespaceDeletesWith" $kind | nindent 2 }}
  validations:
    - expression: >-
        !has(params.metadata.deletionTimestamp) || !('foregroundDeletion' in params.metadata.?finalizers.orValue([]))
      messageExpression: >-
        '{{ $kind }} ' + params.metadata.name + ' is being deleted in the foreground, which could not finish in a'
        + ' terminating namespace. Delete namespace ' + oldObject.metadata.name + ' once the claim has gone.'
{{ include "holdfast.binding" (list $ $name $mode) }}
  {{- include "holdfast.everyParam" $ | nindent 2 }}
{{- end }}
{{- end }}

"""Holds objects against the providers' CRDs and the generated XRDs, as a strict API server would.

`problems(obj)` lists what is wrong, and `validate(obj)` asserts that nothing is. Without the providers' CRDs
they judge a managed resource by its metadata and policies alone, so a test that is about its fields is marked
`provider_crds`.
"""

import base64
import re
from functools import cache

from cel_expr_python import cel
from jsonschema import Draft7Validator, ValidationError, validators

from function.api import names
from function.kinds import manifests
from tests.providers import definitions

# The CRDs take any list, but crossplane-runtime refuses all but these, and then blocks deletion too.
POLICY_SETS = {
    frozenset(initials)
    for initials in (
        "*",
        "OCULD",
        "OCUD",
        "OCUL",
        "OCU",
        "OCDL",
        "OCL",
        "OCD",
        "OC",
        "OD",
        "OU",
        "OL",
        "OUL",
        "O",
    )
}

_SUBDOMAIN = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*"
_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = {"pattern": rf"^({_SUBDOMAIN}/)?{_WORD}$"}
_METADATA = {
    "type": "object",
    "required": ["name"],
    "x-kubernetes-preserve-unknown-fields": True,
    "properties": {
        "name": {"type": "string", "maxLength": 253, "pattern": rf"^{_SUBDOMAIN}$"},
        "labels": {
            "propertyNames": _KEY,
            "additionalProperties": {"type": "string", "pattern": rf"^({_WORD})?$"},
        },
        "annotations": {"propertyNames": _KEY, "additionalProperties": {"type": "string"}},
    },
}
# Kubernetes' and Crossplane's own kinds, which the control-plane suite applies to a real API server.
_BUILT_IN = {
    ("v1", "ServiceAccount"): {},
    ("v1", "Secret"): {
        "type": {"type": "string"},
        "data": {
            "propertyNames": {"pattern": r"^[-._A-Za-z0-9]{1,253}$"},
            "additionalProperties": {"type": "string", "format": "byte"},
        },
    },
    ("protection.crossplane.io/v1beta1", "Usage"): {"spec": {"required": ["of", "by"]}, "status": {}},
    ("batch/v1", "Job"): {"spec": {"required": ["template"]}, "status": {}},
}


def problems(obj):
    """Return every reason for which the API server or the provider would refuse an object."""
    errors = _validator(obj["apiVersion"], obj["kind"]).iter_errors(_without_machinery(obj))
    found = [f"{error.json_path.removeprefix('$.')}: {error.message}" for error in errors]
    policies = obj.get("spec", {}).get("managementPolicies")
    if policies is not None and frozenset(policy[0] for policy in policies) not in POLICY_SETS:
        found.append(f"spec.managementPolicies: the runtime does not support {policies}")
    # Kubernetes copies a Job's name into a label of its pods.
    if obj["kind"] == "Job" and len(obj["metadata"]["name"]) > 63:
        found.append("metadata.name: is too long for a Job")
    return sorted(found)


def validate(*objects):
    """Assert that each object, be it a part or a claim with its status, would be accepted whole."""
    for obj in objects:
        found = problems(obj)
        assert not found, f"{obj['kind']} {obj['metadata'].get('name')}: {found}"


def schema(api_version, kind):
    """Return the schema of one version of a kind. That of a managed resource needs the real CRD."""
    if api_version == names.API_VERSION:
        return manifests.xrd(kind)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
    if (api_version, kind) in _BUILT_IN:
        return {"properties": _BUILT_IN[api_version, kind]}
    return _served(definitions.real(api_version, kind), api_version)


def _served(crd, api_version):
    spec, version = crd["spec"], api_version.partition("/")[2]
    assert spec["scope"] == "Namespaced", (
        f"a claim cannot compose the cluster-scoped {crd['metadata']['name']}"
    )
    served = {each["name"]: each for each in spec["versions"] if each["served"]}
    assert version in served, f"{crd['metadata']['name']} is served as {sorted(served)}, not {version}"
    return served[version]["schema"]["openAPIV3Schema"]


@cache
def _validator(api_version, kind):
    if ".upbound.io/" in api_version:
        root = _served(definitions.definition(api_version, kind), api_version)
    else:
        root = schema(api_version, kind)
    common = {"apiVersion": {}, "kind": {}, "metadata": _METADATA}
    return _Strict({**root, "properties": {**root["properties"], **common}})


def _without_machinery(obj):
    """Leave out the fields of a claim that Crossplane adds to its schema."""
    if obj["apiVersion"] != names.API_VERSION:
        return obj
    added = {"spec": "crossplane", "status": "conditions"}
    return obj | {
        top: {key: value for key, value in obj[top].items() if key != field}
        for top, field in added.items()
        if top in obj
    }


def _properties(validator, properties, instance, parent):
    yield from Draft7Validator.VALIDATORS["properties"](validator, properties, instance, parent)
    if isinstance(instance, dict) and not parent.get("x-kubernetes-preserve-unknown-fields"):
        for field in sorted(instance.keys() - properties.keys()):
            yield ValidationError("unknown field", path=[field])


def _rules(validator, rules, instance, parent):
    if not isinstance(instance, dict):
        return
    defaults = {name: each["default"] for name, each in parent["properties"].items() if "default" in each}
    for rule in rules:
        # A rule that compares with the old object applies only to updates.
        if "oldSelf" not in rule["rule"]:
            result = _compiled(rule["rule"]).eval(data={"self": defaults | instance})
            if result.value() is not True:
                yield ValidationError(rule.get("message") or rule["rule"])


@cache
def _compiled(rule):
    # Kubernetes escapes field names that CEL reserves.
    unescaped = re.sub(r"has\(([\w.]+)\.__(\w+)__\)", r"('\2' in \1)", rule)
    return cel.NewEnv(variables={"self": cel.Type.DYN}).compile(unescaped)


def _list_type(validator, list_type, instance, parent):
    if list_type == "atomic" or not isinstance(instance, list):
        return
    keys = parent.get("x-kubernetes-list-map-keys")
    identities = [[item.get(key) for key in keys] if keys else item for item in instance]
    if any(identities.count(each) > 1 for each in identities):
        yield ValidationError("has an entry twice")


def _format(validator, format_, instance, parent):
    if format_ == "byte":
        try:
            base64.b64decode(instance, validate=True)
        except (TypeError, ValueError):
            yield ValidationError("is not base64")


_Strict = validators.extend(
    Draft7Validator,
    {
        "properties": _properties,
        "format": _format,
        "x-kubernetes-validations": _rules,
        "x-kubernetes-list-type": _list_type,
    },
)

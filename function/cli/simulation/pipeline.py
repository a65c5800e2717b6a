"""Calls one step of a Composition as Crossplane does: again and again, until what it requires has settled.

It knows neither how a function is reached nor where objects are kept.
"""

import base64
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from crossplane.function.proto.v1 import run_function_pb2 as fnv1
from google.protobuf.struct_pb2 import Struct

Object = dict[str, Any]
Function = Callable[[fnv1.RunFunctionRequest], fnv1.RunFunctionResponse]
Lookup = Callable[[fnv1.ResourceSelector], Iterable[Object]]

MAX_CALLS = 6
CAPABILITIES = (
    fnv1.CAPABILITY_CAPABILITIES,
    fnv1.CAPABILITY_REQUIRED_RESOURCES,
    fnv1.CAPABILITY_CREDENTIALS,
    fnv1.CAPABILITY_CONDITIONS,
    fnv1.CAPABILITY_REQUIRED_SCHEMAS,
)


class PipelineError(Exception):
    """A step that Crossplane would fail, other than by a fatal result."""


def run_step(
    step: Mapping[str, Any],
    function: Function,
    observed: fnv1.State,
    lookup: Lookup,
    previous: fnv1.RunFunctionResponse | None = None,
) -> fnv1.RunFunctionResponse:
    """Run one entry of `spec.pipeline`. `previous` is the response of the step before it."""
    return settle(function, first_request(step, observed, lookup, previous), lookup)[1]


def first_request(
    step: Mapping[str, Any],
    observed: fnv1.State,
    lookup: Lookup,
    previous: fnv1.RunFunctionResponse | None = None,
) -> fnv1.RunFunctionRequest:
    """Return what a step is first called with: its input, credentials and pre-declared requirements."""
    request = fnv1.RunFunctionRequest(
        meta=fnv1.RequestMeta(capabilities=CAPABILITIES),
        observed=observed,
        desired=previous.desired if previous else fnv1.State(),
        context=previous.context if previous else Struct(),
    )
    if step.get("input") is not None:
        request.input.update(step["input"])
    for credential in step.get("credentials") or ():
        if reference := credential.get("secretRef"):
            namespace, name = reference["namespace"], reference["name"]
            if (data := _secret_data(namespace, name, lookup)) is None:
                raise PipelineError(f"its credentials, Secret {namespace}/{name}, are missing")
            request.credentials[credential["name"]].credential_data.data.update(data)
    requirements = step.get("requirements") or {}
    for wanted in requirements.get("requiredResources") or ():
        request.required_resources[wanted["requirementName"]].CopyFrom(_fetch(_selector(wanted), lookup))
    for wanted in requirements.get("requiredSchemas") or ():
        request.required_schemas.get_or_create(wanted["requirementName"])
    return request


def settle(
    function: Function, first: fnv1.RunFunctionRequest, lookup: Lookup
) -> tuple[fnv1.RunFunctionRequest, fnv1.RunFunctionResponse]:
    """Call until the requirements repeat or a result is fatal. Return the last request and response."""
    request, asked = first, fnv1.Requirements()
    for _ in range(MAX_CALLS):
        response = function(request)
        if fatal(response) is not None or response.requirements == asked:
            return request, response
        asked = response.requirements
        following = _with_requirements(first, asked, lookup)
        if request is first and following == first:
            # It asked only for what the Composition had pre-declared.
            return request, response
        following.context.CopyFrom(response.context)
        request = following
    raise PipelineError(f"its required resources had not settled after {MAX_CALLS} calls")


def fatal(response: fnv1.RunFunctionResponse) -> str | None:
    """Return the message of the first fatal result, if there is one."""
    return next((r.message for r in response.results if r.severity == fnv1.SEVERITY_FATAL), None)


def state(composite: Object, resources: Mapping[str, Object], lookup: Lookup = lambda _: ()) -> fnv1.State:
    """Encode a composite and its composed resources, by key, as a request's `observed`."""
    encoded = fnv1.State()
    encoded.composite.resource.update(composite)
    for key, resource in resources.items():
        encoded.resources[key].resource.update(resource)
        encoded.resources[key].connection_details.update(connection_details(resource, lookup))
    return encoded


def connection_details(resource: Object, lookup: Lookup) -> dict[str, bytes]:
    """Return the data of a composed resource's connection Secret, which Crossplane observes with it."""
    if not (reference := (resource.get("spec") or {}).get("writeConnectionSecretToRef")):
        return {}
    namespace = resource["metadata"].get("namespace") or reference.get("namespace")
    return _secret_data(namespace, reference.get("name"), lookup) or {}


def lookup_in(objects: Iterable[Object]) -> Lookup:
    """Look among objects by scanning them. A live view, such as `store.values()`, stays live."""
    return lambda selector: [candidate for candidate in objects if matches(selector, candidate)]


def matches(selector: fnv1.ResourceSelector, candidate: Object) -> bool:
    """Tell whether a selector picks an object. Labels with no namespace search every namespace."""
    if (candidate.get("kind"), candidate.get("apiVersion")) != (selector.kind, selector.api_version):
        return False
    namespace, name = _identity(candidate)
    if selector.WhichOneof("match") == "match_name":
        return (namespace, name) == (selector.namespace, selector.match_name)
    labels = (candidate.get("metadata") or {}).get("labels") or {}
    wanted = selector.match_labels.labels
    return selector.namespace in ("", namespace) and all(labels.get(key) == wanted[key] for key in wanted)


def _secret_data(namespace: str, name: str, lookup: Lookup) -> dict[str, bytes] | None:
    """Return a Secret's decoded `data`, or None if there is no such Secret."""
    selector = fnv1.ResourceSelector(api_version="v1", kind="Secret", namespace=namespace, match_name=name)
    for secret in lookup(selector):
        try:
            return {
                key: base64.b64decode(value, validate=True)
                for key, value in (secret.get("data") or {}).items()
            }
        except (ValueError, TypeError, AttributeError):
            raise PipelineError(f"the data of Secret {namespace}/{name} is not base64") from None
    return None


def _identity(candidate: Object) -> tuple[str, str]:
    metadata = candidate.get("metadata") or {}
    return metadata.get("namespace") or "", metadata.get("name") or ""


def _with_requirements(
    first: fnv1.RunFunctionRequest, asked: fnv1.Requirements, lookup: Lookup
) -> fnv1.RunFunctionRequest:
    request = fnv1.RunFunctionRequest()
    request.CopyFrom(first)
    for name, selector in asked.resources.items():
        request.required_resources[name].CopyFrom(_fetch(selector, lookup))
    for name, selector in asked.extra_resources.items():
        request.extra_resources[name].CopyFrom(_fetch(selector, lookup))
    for name in asked.schemas:
        # An empty schema is how Crossplane says that it knows none.
        request.required_schemas.get_or_create(name)
    return request


def _fetch(selector: fnv1.ResourceSelector, lookup: Lookup) -> fnv1.Resources:
    found = fnv1.Resources()
    for match in sorted(lookup(selector), key=lambda match: "/".join(_identity(match))):
        found.items.add().resource.update(match)
    return found


def _selector(wanted: Mapping[str, Any]) -> fnv1.ResourceSelector:
    selector = fnv1.ResourceSelector(
        api_version=wanted["apiVersion"], kind=wanted["kind"], namespace=wanted.get("namespace")
    )
    if wanted.get("name"):
        selector.match_name = wanted["name"]
    else:
        selector.match_labels.labels.update(wanted.get("matchLabels") or {})
    return selector

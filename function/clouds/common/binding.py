"""The Secret that hands a store to an application, with Service Binding keys."""

import base64
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from function.api.claims import SecretKeyRef, StorageClaim
from function.api.reasons import Reason
from function.clouds.common.kubernetes import SECRET
from function.engine.blueprint import Part, Pending, Severity
from function.engine.scope import Scope


def binding(claim: StorageClaim, scope: Scope[Any], type_: str, facts: Mapping[str, str]) -> Part:
    """Describe the Secret. Empty facts are left out."""
    values = {"type": type_, "provider": scope.cloud.provider, **facts}
    # Not `stringData`, whose keys would stay once they are dropped.
    data = {key: base64.b64encode(_raw(value)).decode() for key, value in values.items() if value}
    fields = {"type": f"servicebinding.io/{type_}", "data": data}
    return Part(_key(claim), SECRET, fields, name=claim.binding_name)


def unknown_binding(claim: StorageClaim) -> Pending:
    """Stand in for the Secret until the cloud has shown how to connect."""
    message = f"Secret {claim.binding_name} is waiting for the cloud to show how to connect"
    return Pending(_key(claim), SECRET, message, name=claim.binding_name)


def unreachable(claim: StorageClaim, instructions: str) -> Pending:
    """Stand in for the Secret of an imported store that Holdfast cannot log in to."""
    return Pending(
        _key(claim), SECRET, instructions, Severity.STALLED, Reason.UNREACHABLE, name=claim.binding_name
    )


def unless_password_missing(part: Part, ref: SecretKeyRef | None, scope: Scope[Any]) -> Part | Pending:
    """Withhold a part whose password is missing: the provider would read it as an empty one."""
    if ref is None or scope.password(ref):
        return part
    message = f"{part.kind.kind} {part.cloud_name} needs a password, but {_absence(ref)}"
    return Pending(part.key, part.kind, message, Severity.FAILING, Reason.PASSWORD_MISSING)


def published(claim: StorageClaim, scope: Scope[Any], store: str, detail: str, fact: str) -> str:
    """Return a store's connection detail, or else the fact that the Secret has from it already.

    Crossplane has no details for a part that a replace has unlinked, nor while their own Secret is gone.
    """
    return scope.connection(store, detail) or scope.stored(_key(claim), fact)


def uri(scheme: str, facts: Mapping[str, str], query: str = "") -> str:
    """Return a connection URI. A password stays a password, whatever characters it has."""
    username, password, database = (
        quote(_raw(facts.get(k, "")), safe="") for k in ("username", "password", "database")
    )
    login = f"{username}:{password}@" if password else f"{username}@" if username else ""
    path = f"/{database}" if database else ""
    return f"{scheme}://{login}{facts['host']}:{facts['port']}{path}{query}"


def _key(claim: StorageClaim) -> str:
    return f"binding/{claim.binding_name}"


def _absence(ref: SecretKeyRef) -> str:
    return f'Secret {ref.name} does not exist or has nothing under "{ref.key}"'


def _raw(value: str) -> bytes:
    return value.encode(errors="surrogateescape")

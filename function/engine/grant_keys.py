"""The keys of an identity's grants, and what a store's claim says of who may have them."""

import re

from function.api.claims import PermissionSetRef
from function.engine.observed import Observed
from function.engine.paths import mappings, text

# A key says what its grant was made for, which is all that a hold can know.
ACCESS_KEY = re.compile(r"access/(?P<noun>\w+)/(?P<name>[^/@]+)(@(?P<namespace>[^/]+))?/(?P<level>\w+)/")
SET_KEY = re.compile(r"set/(?P<name>[^/@]+)(@(?P<resource>[^/]+))?/")


def access_prefix(kind: str, name: str, other_namespace: str = "") -> str:
    """Return the start of the keys of an `access` entry's parts. `read/`, `write/` or `usage/` follows."""
    where = f"@{other_namespace}" if other_namespace else ""
    return f"access/{kind.removesuffix('Claim').lower()}/{name}{where}/"


def set_prefix(ref: PermissionSetRef) -> str:
    """Return the start of the keys of a `permissionSets` entry's parts."""
    return f"set/{ref.name}@{ref.resource}/" if ref.resource else f"set/{ref.name}/"


def shared_level(bucket: Observed | None, namespace: str) -> str:
    """Return what a claim offers another namespace. It is not parsed, so an invalid one can withdraw."""
    if not bucket or bucket.type[1] != "BucketClaim":
        return ""
    shares = mappings(bucket.read("spec", "shareWith"))
    return next((text(share.get("level")) for share in shares if share.get("namespace") == namespace), "")


def includes(level: str | None, needed: str) -> bool:
    """Say whether one level of access gives all that another does."""
    return level in (needed, "ReadWrite")


def is_disowned(target: Observed | None) -> bool:
    """Say whether a storage claim reports that its store is somebody else's."""
    inventory = mappings(target.read("status", "inventory")) if target else []
    return any(entry.get("foreign") for entry in inventory)

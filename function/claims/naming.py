"""Every name that Holdfast derives. A change here deletes or strands cloud resources."""

import hashlib
import re
from functools import lru_cache

from function.api import names
from function.api.claims import Claim, StorageClaim
from function.api.environment import Environment
from function.objects.digest import digest

# A call derives the same few names many times over.
_remembered = lru_cache(maxsize=256)


@_remembered
def _digest_words(*words: str, length: int = 16) -> str:
    return digest(words, length)


def claim_label(kind: str, name: str) -> str:
    """Return the label value that ties a part to its claim."""
    return _digest_words(kind, name)


def is_ephemeral(claim: Claim, environment: Environment) -> bool:
    """Say whether a claim is a preview. An import never is: its data was there before."""
    return environment.ephemeral and not (isinstance(claim, StorageClaim) and claim.spec.import_name)


def identify(environment: Environment, namespace: str, kind: str, name: str, *more: str) -> str:
    """Return an owner id. It is long so that nobody can search for a name that has another team's id."""
    cloud = environment.cloud
    return _digest_words(
        cloud.account, cloud.region, environment.name, namespace, kind, name, *more, length=32
    )


def owner_id(claim: Claim, environment: Environment) -> str:
    """Return a claim's owner id. Only previews hash the UID: everything else must be found again."""
    more = [] if isinstance(claim, StorageClaim) else [environment.cluster or ""]
    if is_ephemeral(claim, environment):
        more.append(claim.metadata.uid)
    return identify(environment, claim.namespace, claim.kind, subject(claim), *more)


def subject(claim: Claim) -> str:
    """Return the name that a claim's cloud resources are called after."""
    return claim.storage_name if isinstance(claim, StorageClaim) else claim.name


@_remembered
def fit(readable: str, hashed: str, max_length: int) -> str:
    """Join text and a hash with single hyphens, cutting the text to fit."""
    suffix = hashed[: 16 if max_length >= 60 else 12]
    words = re.sub(r"[^a-z0-9]+", "-", readable.lower())
    return f"{words[: max_length - len(suffix) - 1].strip('-')}-{suffix}"


def tag_value(text: str) -> str:
    """Return text as both clouds accept it in a tag. If that changes it, a hash keeps it distinct."""
    plain = re.sub(r"[^a-z0-9_-]", "_", text.lower())[:63]
    return text if plain == text else f"{plain[:54]}_{digest(text, 8)}"


def store_name(namespace: str, storage_name: str, owner: str, max_length: int) -> str:
    """Return the cloud name of a store that Holdfast creates."""
    return fit(f"{names.STORAGE_PREFIX}-{namespace}-{storage_name}", owner, max_length)


def object_name(claim: Claim, owner: str, key: str) -> str:
    """Return a part's `metadata.name`.

    It follows the data, not the claim, so two claims with one `storageName` collide in the cluster
    instead of both managing one store.
    """
    return fit(f"{subject(claim)}-{key}", hashlib.sha256(f"{owner}/{key}".encode()).hexdigest(), 63)

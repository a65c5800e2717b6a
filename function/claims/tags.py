"""The tags that a claim's resources get: its own, its environment's, and those that say whose they are."""

from collections.abc import Iterator

from function.api import names
from function.api.claims import Claim
from function.api.environment import Environment
from function.claims import naming


def claim_tags(claim: Claim, environment: Environment, owner_id: str) -> dict[str, str]:
    """Return the tags for every taggable resource."""
    asked = _asked(claim, environment)
    tags = {key: value for key, value in asked.items() if value or environment.cloud.takes_empty_tags}
    tags |= {
        names.TAG_OWNER_ID: owner_id,
        names.TAG_ENVIRONMENT: environment.name,
        names.TAG_NAMESPACE: claim.namespace,
        names.TAG_KIND: claim.kind,
        names.TAG_CLAIM: claim.name,
        names.TAG_OWNER: claim.spec.owner,
    }
    if naming.subject(claim) != claim.name:
        tags[names.TAG_STORAGE_NAME] = naming.subject(claim)
    return tags


def tag_warnings(claim: Claim, environment: Environment) -> Iterator[str]:
    """Name the tags that are asked for and not sent."""
    if overridden := _overridden(claim, environment):
        yield f"The environment's tags win over the claim's: {', '.join(overridden)}"
    empty = sorted(key for key, value in _asked(claim, environment).items() if not value)
    if empty and not environment.cloud.takes_empty_tags:
        yield f"Tags with an empty value are not sent: {', '.join(empty)}"


def _asked(claim: Claim, environment: Environment) -> dict[str, str]:
    overridden = _overridden(claim, environment)
    return {key: value for key, value in claim.spec.tags.items() if key not in overridden} | environment.tags


def _overridden(claim: Claim, environment: Environment) -> list[str]:
    theirs = {key.lower() for key in environment.tags}
    return sorted(key for key in claim.spec.tags if key.lower() in theirs)

"""The dead-letter queue, on either cloud. It holds data, so once it has existed it stays with the claim."""

from typing import Any

from function.api import names
from function.claims.context import Context
from function.clouds.common.target import Target
from function.kinds.queue.claim import QueueClaim

KEY = "dead-letter"
_ON_RECORD = names.TAG_HAS + KEY


def dead_letter_name(queue: str) -> str:
    """Return the cloud name. No claim's own queue can have it, as theirs end in a hash."""
    stem, dot, suffix = queue.partition(".")
    return f"{stem}-dead{dot}{suffix}"


def has_dead_letters(claim: QueueClaim, context: Context[Any]) -> bool:
    """Say whether the claim asks for a dead-letter queue or has had one. An import's is not Holdfast's."""
    return not context.imported and bool(claim.spec.dead_letter_after or dead_letter_facts(context))


def dead_letter_facts(context: Context[Any]) -> dict[str, str]:
    """Return the record from which a later claim learns that there is a dead-letter queue."""
    return {_ON_RECORD: "true"} if context.trusted(KEY) or must_exist(context) else {}


def must_exist(context: Context[Any]) -> bool:
    """Say whether a dead-letter queue that is not there has been lost, and must not come back empty."""
    return _ON_RECORD in context.record.facts


def is_granted(target: Target) -> bool:
    """Say whether a receiver also gets the dead-letter queue: only once its claim has found it to be ours."""
    return not target.claim.spec.import_name and "deadLetterQueue" in target.outputs

"""The dead-letter queue, on either cloud. It holds data, so once it has existed it stays with the claim."""

from dataclasses import replace
from typing import Any

from function.api import names
from function.claims.context import Context
from function.clouds.common.target import Target
from function.kinds.queue.claim import QueueClaim
from function.rules.part import Part

KEY = "dead-letter"
ON_RECORD = names.TAG_HAS + KEY
# The label of a subscription that says after how many deliveries it moves a message.
DELIVERIES = "holdfast-dead-letter-after"


def cloud_name(queue: str) -> str:
    """Return its name. No claim's own queue can have that, as theirs end in a hash."""
    stem, dot, suffix = queue.partition(".")
    return f"{stem}-dead{dot}{suffix}"


def is_wanted(claim: QueueClaim, context: Context[Any]) -> bool:
    """Say whether the claim asks for a dead-letter queue or has had one. An import's is not Holdfast's."""
    return not context.imported and bool(claim.spec.dead_letter_after or record(context))


def added(part: Part, context: Context[Any]) -> Part:
    """Mark one of its parts: optional until the queue's record has it, and after that never made again."""
    return replace(part, must_exist=must_exist(context), optional=not must_exist(context))


def must_exist(context: Context[Any]) -> bool:
    """Say whether the queue's record has it."""
    return ON_RECORD in context.record.facts


def record(context: Context[Any]) -> dict[str, str]:
    """Return the fact from which a later claim learns of it."""
    return {ON_RECORD: "true"} if context.trusted(KEY) or must_exist(context) else {}


def is_granted(target: Target) -> bool:
    """Say whether a receiver also gets it: only once its claim has found it to be ours, and named it."""
    return not target.claim.spec.import_name and "deadLetterQueue" in target.outputs

"""What a claim needs in order to adopt a queue that `holdfast orphans` has found."""

from collections.abc import Mapping

from function.api import names
from function.claims.kind import Adopting
from function.kinds.queue.dead_letters import DELIVERIES, ON_RECORD

# A cloud's listing does not show whether a subscription is ordered, so its record does.
ORDERED = names.TAG_HAS + "order"


def adopting(cloud: str, name: str, tags: Mapping[str, str]) -> Adopting:
    """Return `ordered`, which cannot be corrected later, and what is known of the dead-lettering."""
    ordered = ORDERED in tags or (cloud == "aws" and name.endswith(".fifo"))
    if (deliveries := tags.get(DELIVERIES, "")).isdecimal():
        return Adopting({"ordered": ordered, "deadLetterAfter": int(deliveries)})
    advice = (
        "It has a dead-letter queue. Set deadLetterAfter before management: Full, or no more is moved there."
    )
    return Adopting({"ordered": ordered}, (advice,) if ON_RECORD in tags and not deliveries else ())

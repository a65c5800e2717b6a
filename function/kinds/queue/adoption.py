"""What a claim needs in order to adopt a queue that `holdfast orphans` has found."""

from collections.abc import Mapping

from function.api import names
from function.claims.kind import Adopting

# A cloud's listing does not show whether a subscription is ordered, so its record does.
ORDERED = names.TAG_HAS + "order"


def adopting(cloud: str, name: str, tags: Mapping[str, str]) -> Adopting:
    """Return `ordered`, which cannot be corrected later. A claim that observes reports the other fields."""
    return Adopting({"ordered": ORDERED in tags or (cloud == "aws" and name.endswith(".fifo"))})

"""What a kind says that a claim consists of. It has no say in how the parts live and die."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from function.api.reasons import Reason
from function.resources.types import ResourceType
from function.rules.part import Part, Pending


@dataclass(frozen=True)
class Blueprint:
    """A claim's parts, in the order in which they are created."""

    waves: Sequence[Sequence[Part | Pending]]
    # None while they cannot be known.
    outputs: Mapping[str, str] | None = None
    # Tags to add to the store's record.
    facts: Mapping[str, str] = field(default_factory=dict)
    # Types to search by label for parts that an earlier claim of this name left behind.
    sweep: Sequence[ResourceType] = ()
    warnings: Sequence[str] = ()


class HoldError(Exception):
    """The claim cannot be composed as it stands."""

    def __init__(self, reason: Reason, message: str, withdrawals: Sequence[Part] = ()) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        # The parts whose new fields are sent all the same.
        self.withdrawals = withdrawals
        # The claim's field at fault, such as `spec.size`, so that `holdfast check` can point at its line.
        self.field = ""

    @classmethod
    def of_field(cls, reason: Reason, field: str, problem: str) -> "HoldError":
        """Refuse the value of one field."""
        error = cls(reason, f"{field}: {problem}")
        error.field = field
        return error

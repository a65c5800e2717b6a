"""What a cloud module hands the engine: a description of a claim's parts, with no say in their fate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, StrEnum, auto
from functools import partial
from typing import Any

from function.api.reasons import Reason
from function.engine.irreversible import Levels
from function.engine.observed import Observed
from function.engine.paths import dig

# Gives the value at a dotted path of `forProvider` or of `atProvider`.
Reader = Callable[[str], Any]


class Lifecycle(StrEnum):
    """What happens to a part when its claim is deleted."""

    DATA = "data"  # retained, unless armed
    SETTING = "setting"  # never deleted; it goes with its parent in the cloud
    STATELESS = "stateless"  # deleted
    PROBE = "probe"  # another store, which is only looked at


class Form(Enum):
    """How a kind of object shows that it is ready."""

    MANAGED = auto()
    PLAIN = auto()
    USAGE = auto()
    RUN_ONCE = auto()


class Severity(IntEnum):
    """How far a part is from ready. A claim is as bad as its worst part."""

    READY = auto()
    WAITING = auto()
    FAILING = auto()  # may pass by itself, so it gets the grace period
    STALLED = auto()


@dataclass(frozen=True)
class Guard:
    """A field that stands between a deletion and the data."""

    safe: Any
    armed: Any
    # The provider only repeats it, so `atProvider` proves nothing about it.
    echoed: bool = False


@dataclass(frozen=True)
class States:
    """The `atProvider` field that says whether a store serves. Any state not listed is a failure."""

    path: str
    serving: frozenset[str]
    passing: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Tagging:
    """Where a kind has its tags, and what a write does to those that others have added."""

    asked: str
    shown: str
    # How many the cloud allows, less those that the provider adds.
    room: int
    # A write removes every tag that it does not list.
    replaced: bool = True


@dataclass(frozen=True, eq=False)
class Kind:
    """Static facts about a resource type. Paths are dotted, below `forProvider` or `atProvider`."""

    api_version: str
    kind: str
    lifecycle: Lifecycle
    form: Form = Form.MANAGED
    tags: Tagging | None = None
    # Where it shows the account's number, if a resource in anybody's account can answer to the name.
    account_field: str = ""
    # Fields that say where the resource is. Pinned, and always sent.
    location: tuple[str, ...] = ("region",)
    # Fields that count only at creation. Pinned, and never sent for an import.
    immutable: tuple[str, ...] = ()
    # Top-level fields that the provider resets when a spec leaves them out, each with a value of its type.
    # Listing one in `initProvider` stops that. With None, it is listed only if the cloud shows a value.
    resets: Mapping[str, Any] = field(default_factory=dict)
    guards: Mapping[str, Guard] = field(default_factory=dict)
    # The field with the cloud name, if the provider rewrites the external name.
    name_field: str = ""
    cloud_picks_name: bool = False
    # A setting with data in it. Like a store, it is never created to replace one that should be there.
    holds_data: bool = False
    states: States | None = None
    # Reads what can be changed only irreversibly.
    levels: Callable[[Reader], Levels] | None = None
    # By path, how much a value such as a machine type gives: numbers to compare, or None if unknown.
    ranks: Mapping[str, Callable[[Any], tuple[float, ...] | None]] = field(default_factory=dict)
    # Says why a store with our owner id cannot serve as the claim's, or nothing if it can.
    unfit: Callable[[Observed], str] | None = None

    @property
    def type(self) -> tuple[str, str]:
        """The API version and the kind."""
        return self.api_version, self.kind

    def as_probe(self) -> "Kind":
        """Return the kind for an object that only looks at another store of this type."""
        bare = Kind(*self.type, Lifecycle.PROBE)
        return replace(bare, location=self.location, name_field=self.name_field)


@dataclass(frozen=True)
class Part:
    """One object that a claim consists of."""

    key: str
    kind: Kind
    # `forProvider` for a managed resource; the top-level fields for anything else.
    fields: Mapping[str, Any]
    cloud_name: str = ""
    # What `atProvider` must show, by path. See `expect.py`.
    expect: Mapping[str, Any] = field(default_factory=dict)
    # Paths in `expect` that wait for the maintenance window: reported, but not waited for.
    deferred: tuple[str, ...] = ()
    # `forProvider` as it will be once those are sent.
    eventual: Mapping[str, Any] | None = None
    # `metadata.name`, if users refer to it. It must then be part of the key, as Crossplane cannot rename.
    name: str = ""
    annotations: Mapping[str, str] = field(default_factory=dict)
    # Fields of `Notes` to set.
    notes: Mapping[str, Any] = field(default_factory=dict)
    # The key of a part without which this one must not exist, and what replaces it while that name is taken.
    needs: str = ""
    otherwise: "Part | None" = None
    # Parts with these key prefixes that are no longer wanted stay until this one is ready.
    supersedes: tuple[str, ...] = ()
    # Key prefixes that this part counts as having, when several entries share it.
    serves: tuple[str, ...] = ()
    # Have the provider publish connection details, once the resource is ours.
    connection: bool = False
    # It holds data, and must not be created.
    must_exist: bool = False
    # The external name, if it is not the cloud name.
    external_name: str = ""
    # `initProvider`: fields that the provider leaves as the cloud has them.
    left_alone: Mapping[str, Any] = field(default_factory=dict)
    # It shuts somebody out, so it is sent even while the claim waits for a confirmation.
    withdraws: bool = False

    def levels(self) -> Levels:
        """Return how far it asks to go in the ways that are irreversible."""
        return self.kind.levels(partial(dig, self.eventual or self.fields)) if self.kind.levels else {}


@dataclass(frozen=True)
class Pending:
    """Stands in for parts whose inputs are unknown: what is observed stays, and the claim is unready."""

    key: str
    kind: Kind
    message: str
    severity: Severity = Severity.WAITING
    reason: Reason | None = None
    # Key prefixes of further parts to keep, besides the one with this very key.
    keeps: tuple[str, ...] = ()
    # `metadata.name`, if users refer to it and it is known already.
    name: str = ""
    # Until the inputs are known, the provider may only observe what is there.
    hands_off: bool = False


@dataclass(frozen=True)
class Blueprint:
    """A claim's parts, in the order in which they are created."""

    waves: Sequence[Sequence[Part | Pending]]
    # None while they cannot be known.
    outputs: Mapping[str, str] | None = None
    binding: str = ""
    # Tags to add to the store's record.
    facts: Mapping[str, str] = field(default_factory=dict)
    # Kinds to search by label for parts that an earlier claim of this name left behind.
    sweep: Sequence[Kind] = ()
    warnings: Sequence[str] = ()


class HoldError(Exception):
    """The claim cannot be composed as it stands."""

    def __init__(self, reason: Reason, message: str, withdrawals: Sequence[Part] = ()) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message
        # The parts whose new fields are sent all the same.
        self.withdrawals = withdrawals

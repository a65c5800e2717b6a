"""What a cloud module hands the engine: a description of a claim's parts, with no say in their fate."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, StrEnum, auto
from typing import Any

from function.api.reasons import Reason

# Days until deletion, by what expires (such as current objects, or old versions).
Expiries = Mapping[str, int]


class Lifecycle(StrEnum):
    """What happens to a part when its claim is deleted."""

    DATA = "data"  # retained, unless armed
    SETTING = "setting"  # never deleted; it goes with its parent in the cloud
    STATELESS = "stateless"  # deleted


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


@dataclass(frozen=True, eq=False)
class Kind:
    """Static facts about a resource type. Paths are dotted, below `forProvider` or `atProvider`."""

    api_version: str
    kind: str
    lifecycle: Lifecycle
    form: Form = Form.MANAGED
    # Where the cloud shows the tags.
    owner_tags: str = ""
    # Where it shows the account's number, if a resource in anybody's account can answer to the name.
    account_field: str = ""
    # Fields that say where the resource is. Pinned, and always sent.
    location: tuple[str, ...] = ("region",)
    # Fields that count only at creation. Pinned, and never sent for an import.
    immutable: tuple[str, ...] = ()
    guards: Mapping[str, Guard] = field(default_factory=dict)
    # The field with the cloud name, if the provider rewrites the external name.
    name_field: str = ""
    cloud_picks_name: bool = False
    # A setting with data in it. Like a store, it is never created to replace one that should be there.
    holds_data: bool = False
    states: States | None = None
    # Reads the expiries out of `forProvider` or `atProvider`, through a function from path to value.
    expiries: Callable[[Callable[[str], Any]], Expiries] | None = None

    @property
    def type(self) -> tuple[str, str]:
        """The API version and the kind."""
        return self.api_version, self.kind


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
    # Maps in `expect` from which a write removes every other key.
    overwrites: tuple[str, ...] = ()
    # `metadata.name`, if users refer to it. It must then be part of the key, as Crossplane cannot rename.
    name: str = ""
    annotations: Mapping[str, str] = field(default_factory=dict)
    # Parts with these key prefixes that are no longer wanted stay until this one is ready.
    supersedes: tuple[str, ...] = ()
    # Key prefixes that this part counts as having, when several entries share it.
    serves: tuple[str, ...] = ()
    # Have the provider publish connection details, once the resource is ours.
    connection: bool = False
    # A setting that holds data, and must have come with its store.
    must_exist: bool = False
    # The external name, if it is not the cloud name.
    external_name: str = ""
    # Top-level fields of an import that stay as the cloud has them, where leaving them out would reset
    # them. Their values count only at creation, which an import never reaches.
    left_alone: Mapping[str, Any] = field(default_factory=dict)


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


@dataclass(frozen=True)
class Blueprint:
    """A claim's parts, in the order in which they are created."""

    waves: Sequence[Sequence[Part | Pending]]
    # None while they cannot be known.
    outputs: Mapping[str, str] | None = None
    binding: str = ""


class HoldError(Exception):
    """The claim cannot be composed as it stands."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message

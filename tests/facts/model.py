"""The form of a resource type's facts. Paths are dotted, below `forProvider` or `atProvider`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Stands for whatever only a cloud could know, such as an address.
TOKEN = "cloud"


class Tags(NamedTuple):
    asked: str
    shown: str
    # An update removes every tag that the spec does not list. Otherwise, only those that it once listed.
    replaced: bool = True


class Protection(NamedTuple):
    """A field that makes a deletion fail while it has the value `on`."""

    on: Any
    # The cloud enforces it. Otherwise only the provider does, which reads it from the spec.
    in_cloud: bool
    default: Any = False


class States(NamedTuple):
    """The values of the field that says whether clients can connect."""

    path: str
    serving: tuple[str, ...]
    # These end by themselves.
    passing: tuple[str, ...]
    broken: tuple[str, ...]


class Parent(NamedTuple):
    """The resource, of the same API group, that another is stored in and is deleted with."""

    kind: str
    field: str


def _nothing(*_):
    return {}


@dataclass(frozen=True, eq=False)
class Facts:
    api_version: str
    kind: str
    # "data": a store, or what a store cannot be used without. "setting": stored inside one.
    # "stateless": can be made again from its spec, with no loss.
    lifecycle: str
    # Its name in CloudFormation, or its discovery document and schema.
    model: str = ""
    tags: Tags | None = None
    parent: Parent | None = None
    # How the cloud's inventory names it, and then whatever inherits its tags. Filled in from its fields.
    # On GCP, the asset type stands before the name.
    listed: tuple[str, ...] = ()
    # What the provider needs in order to create it: an IAM action on AWS, a predefined role on GCP.
    created_with: str = ""
    # Clients log in with a password alone, so there is nothing to grant.
    without_iam: bool = False
    # A setting that has data of its own.
    holds_data: bool = False
    # With another value in one of these, the same name means another resource.
    place: tuple[str, ...] = ()
    # The field that names it, where the provider replaces the external name with an id.
    name_field: str = ""
    # Its external name is known only once the provider has created it.
    named_by_provider: bool = False
    # The provider refuses an update that changes one of these.
    immutable: tuple[str, ...] = ()
    # What a new resource is filled from. The cloud never shows these.
    origin: tuple[str, ...] = ()
    # The value of a field that the spec leaves out.
    defaults: dict[str, Any] = field(default_factory=dict)
    # An update leaves these as they are when the spec leaves them out. It resets all others.
    computed: tuple[str, ...] = ()
    # Instructions to the provider, of which the cloud keeps no record.
    unrecorded: tuple[str, ...] = ()
    # The cloud raises these by itself, and the provider does not lower them again.
    growing: tuple[str, ...] = ()
    protections: dict[str, Protection] = field(default_factory=dict)
    states: States | None = None
    # From the external name and the fields: what the cloud adds to them, or spells differently.
    outputs: Callable[[str, dict], dict] = _nothing
    # From the same: why the cloud would refuse them, if it would.
    refusal: Callable[[str, dict], Any] = _nothing
    # From the fields: after how many idle seconds the cloud deletes it, if it ever does.
    lifetime: Callable[[dict], Any] = _nothing
    # From the fields: the provider's connection details.
    connection: Callable[[dict], dict] = _nothing

    @property
    def type(self):
        return self.api_version, self.kind


def outside(fields, path, lowest, highest):
    """Say what is wrong with a number, or with a duration such as `600s`, that is out of range."""
    value = fields
    for step in path.split("."):
        value = (value or {}).get(step)
    if value is None or lowest <= float(str(value).removesuffix("s")) <= highest:
        return None
    return f"{path} must be from {lowest} to {highest}"

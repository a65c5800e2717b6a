"""What a cloud module may know while it describes a claim."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from function.api import names
from function.api.claims import Claim, PermissionSetRef, SecretKeyRef, StorageClaim
from function.api.cloud import Cloud
from function.api.environment import Environment
from function.api.reasons import Phase
from function.engine import naming, writers
from function.engine.blueprint import Blueprint, Kind, Lifecycle, Part, Pending
from function.engine.faults import is_missing
from function.engine.lazy import lazy
from function.engine.memory import Memory
from function.engine.notes import NO_NOTES, Notes, Turn
from function.engine.observed import Observed
from function.engine.ownership import Ownership, is_elsewhere, ownership
from function.engine.paths import text
from function.engine.record import Record, new_record, read_record
from function.engine.request import Fetcher, Selector

C = TypeVar("C", bound=Cloud)
Kinds = Mapping[tuple[str, str], Kind]


@dataclass
class Scope(Generic[C]):
    """One claim in its environment."""

    claim: Claim
    environment: Environment
    now: float
    referred: Mapping[Selector, Observed | None]
    observed: Mapping[str, Observed]
    memory: Memory
    kinds: Kinds
    fetcher: Fetcher
    # Every secret value handed out, so that it can be struck from messages.
    secrets: set[str] = field(default_factory=set)
    _ownership: dict[str, Ownership] = field(default_factory=dict)

    @property
    def cloud(self) -> C:
        """The environment's cloud section."""
        return cast(C, self.environment.cloud)

    @lazy
    def owner_id(self) -> str:
        """The id that marks this claim's resources in the cloud."""
        return naming.owner_id(self.claim, self.environment)

    @lazy
    def ephemeral(self) -> bool:
        """Whether the claim is a preview."""
        return naming.is_ephemeral(self.claim, self.environment)

    @property
    def imported(self) -> bool:
        """Whether the claim names a store that Holdfast did not create."""
        return isinstance(self.claim, StorageClaim) and bool(self.claim.spec.import_name)

    @property
    def must_exist(self) -> bool:
        """Whether the claim may only find its store, never create it."""
        own = isinstance(self.claim, StorageClaim) and self.claim.spec.must_exist
        return own or self.imported or self.environment.must_exist

    @lazy
    def observing(self) -> bool:
        """Whether the claim may only look at its store."""
        if not isinstance(self.claim, StorageClaim):
            return False
        return not self.turn or bool(self.displaced_by)

    @lazy
    def turn(self) -> Turn | None:
        """This cluster's turn as the store's writer. A claim that is told to observe has none."""
        if not isinstance(self.claim, StorageClaim):
            return None
        return writers.own_turn(self.claim, self.environment, self._stores, self.memory)

    @lazy
    def displaced_by(self) -> Turn | None:
        """The later turn that another cluster has taken."""
        return writers.displaced_by(self._stores, self.turn)

    @lazy
    def adopting(self) -> bool:
        """Whether the claim has found a store that it did not make, and has yet to write to it."""
        return bool(self._stores) and not writers.has_written(self._stores, self.turn)

    @lazy
    def _stores(self) -> writers.Stores:
        parts = ((self.kinds.get(each.type), each) for each in filter(None, map(self.trusted, self.observed)))
        return [(kind, each) for kind, each in parts if kind and kind.lifecycle is Lifecycle.DATA]

    @lazy
    def record(self) -> Record:
        """What the claim's store says of itself. That store's key is the claim's noun."""
        claim = self.claim
        if not isinstance(claim, StorageClaim):
            return Record()
        if not (store := self.seen(claim.noun)):
            return new_record(claim)
        handed_out = (
            store.notes.handed_out
            or self.memory.phase in (Phase.READY, Phase.UPDATING)
            or any(key.startswith(names.BINDING_KEY) for key in self.observed)
        )
        return read_record(claim, self.kinds[store.type], store, handed_out=handed_out)

    @lazy
    def overridden_tags(self) -> list[str]:
        """The claim's tags that lose to the environment's."""
        theirs = {key.lower() for key in self.environment.tags}
        return sorted(key for key in self.claim.spec.tags if key.lower() in theirs)

    @lazy
    def unsent_tags(self) -> list[str]:
        """The tags that have no value, where the cloud's provider needs one."""
        empty = (key for key, value in self._written_tags.items() if not value)
        return [] if self.cloud.takes_empty_tags else sorted(empty)

    @lazy
    def _written_tags(self) -> dict[str, str]:
        own = {key: value for key, value in self.claim.spec.tags.items() if key not in self.overridden_tags}
        return own | self.environment.tags

    @lazy
    def tags(self) -> dict[str, str]:
        """The tags for every taggable resource."""
        claim = self.claim
        tags = {key: value for key, value in self._written_tags.items() if key not in self.unsent_tags}
        tags |= {
            names.TAG_OWNER_ID: self.owner_id,
            names.TAG_ENVIRONMENT: self.environment.name,
            names.TAG_NAMESPACE: claim.namespace,
            names.TAG_KIND: claim.kind,
            names.TAG_CLAIM: claim.name,
            names.TAG_OWNER: claim.spec.owner,
        }
        if naming.subject(claim) != claim.name:
            tags[names.TAG_STORAGE_NAME] = naming.subject(claim)
        return tags

    def store_name(self, claim: StorageClaim, max_length: int) -> str:
        """Return the cloud name of a store: this claim's, or that of a claim it refers to."""
        owner = self.owner_id if claim is self.claim else naming.owner_id(claim, self.environment)
        return claim.spec.import_name or self.cloud.acceptable(
            naming.store_name(claim.namespace, claim.storage_name, owner, max_length)
        )

    def sibling_name(self, storage_name: str, max_length: int) -> str:
        """Return the cloud name of another store of this kind. It cannot be another namespace's."""
        owner = self.sibling_owner(storage_name)
        return self.cloud.acceptable(naming.store_name(self.claim.namespace, storage_name, owner, max_length))

    def sibling_owner(self, storage_name: str) -> str:
        """Return the owner id of another store of this kind and namespace."""
        return naming.identify(self.environment, self.claim.namespace, self.claim.kind, storage_name)

    def object_name(self, part: Part | Pending) -> str:
        """Return a part's `metadata.name`."""
        return part.name or naming.object_name(self.claim, self.owner_id, part.key)

    def ownership(self, key: str, kind: Kind) -> Ownership:
        """Say whose the `data` part with this key is."""
        if key not in self._ownership:
            observed, entry = self.observed.get(key), self.memory.inventory.get(key)
            self._ownership[key] = (
                Ownership.ELSEWHERE
                if is_elsewhere(kind, observed, self.cloud.account_number)
                else ownership(kind, observed, entry, self.owner_id, ephemeral=self.ephemeral)
            )
        return self._ownership[key]

    def trusted(self, key: str) -> Observed | None:
        """Return a part's object, unless it stands for a store that is not ours."""
        observed = self.observed.get(key)
        kind = self.kinds.get(observed.type) if observed else None
        if not kind or (kind.lifecycle is Lifecycle.DATA and self.ownership(key, kind) is not Ownership.OURS):
            return None
        return observed

    def seen(self, key: str) -> Observed | None:
        """Return a part's object if it is trusted and the provider has read its resource."""
        observed = self.trusted(key)
        return observed if observed and observed.seen_in_cloud else None

    def shown(self, key: str, path: str) -> Any:
        """Return what the cloud shows of a part. Of a store that is not ours it shows nothing."""
        observed = self.trusted(key)
        return observed.shown(path) if observed else None

    def writing(self, key: str) -> bool:
        """Say whether the provider already holds a part to its spec."""
        observed = self.trusted(key)
        return observed is not None and observed.written

    def in_force(self, key: str, path: str) -> Any:
        """Return the value that changes nothing."""
        observed = self.trusted(key)
        return observed.in_force(path) if observed else None

    def missing(self, key: str) -> bool:
        """Say whether the provider has looked for a part and not found it."""
        return key in self.observed and is_missing(self.observed[key])

    def notes(self, key: str) -> Notes:
        """Return what has been noted on a part."""
        return self.observed[key].notes if key in self.observed else NO_NOTES

    def connection(self, key: str, name: str) -> str:
        """Return one connection detail of a part that is ours, or nothing."""
        observed = self.trusted(key)
        return self._secret(observed.connection.get(name, b"") if observed else b"")

    def stored(self, key: str, name: str) -> str:
        """Return one value of a Secret that this claim composes, or nothing."""
        secret = self.observed.get(key)
        return self._secret(base64.b64decode(text(secret.read("data", name))) if secret else b"")

    def password(self, ref: SecretKeyRef) -> str:
        """Return the password in the user's own Secret, or nothing."""
        secret = self.referred[Selector("v1", "Secret", ref.name, self.claim.namespace)]
        return self._secret(base64.b64decode(text(secret.read("data", ref.key))) if secret else b"")

    def _secret(self, raw: bytes) -> str:
        value = raw.decode(errors="surrogateescape")
        if value:
            self.secrets.add(value)
        return value


@dataclass(frozen=True)
class Catalog:
    """All that the engine is told about clouds."""

    kinds: Kinds
    describe: Callable[[Scope[Any]], Blueprint]
    # Whether a permission set, as the environment now has it, gives a namespace all that a grant does.
    covers: Callable[[Environment, str, PermissionSetRef, Observed], bool]

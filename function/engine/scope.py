"""What a cloud module may know while it describes a claim."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from function.api import names
from function.api.claims import Claim, SecretKeyRef, StorageClaim
from function.api.cloud import Cloud
from function.api.environment import Environment
from function.engine import naming
from function.engine.blueprint import Blueprint, Kind, Lifecycle, Part, Pending
from function.engine.faults import is_missing
from function.engine.lazy import lazy
from function.engine.memory import Memory
from function.engine.observed import Observed
from function.engine.ownership import Ownership, is_elsewhere, ownership
from function.engine.paths import text
from function.engine.request import Selector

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

    @lazy
    def overridden_tags(self) -> list[str]:
        """The claim's tags that lose to the environment's."""
        theirs = {key.lower() for key in self.environment.tags}
        return sorted(key for key in self.claim.spec.tags if key.lower() in theirs)

    @lazy
    def tags(self) -> dict[str, str]:
        """The tags for every taggable resource."""
        claim = self.claim
        tags = {key: value for key, value in claim.spec.tags.items() if key not in self.overridden_tags}
        tags |= self.environment.tags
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
        namespace = self.claim.namespace
        owner = naming.identify(self.environment, namespace, self.claim.kind, storage_name)
        return self.cloud.acceptable(naming.store_name(namespace, storage_name, owner, max_length))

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

    def shown(self, key: str, path: str) -> Any:
        """Return what the cloud shows of a part. Of a store that is not ours it shows nothing."""
        observed = self._trusted(key)
        return observed.shown(path) if observed else None

    def writing(self, key: str) -> bool:
        """Say whether the provider already holds a part to its spec."""
        observed = self._trusted(key)
        return observed is not None and "Update" in observed.policies

    def in_force(self, key: str, path: str) -> Any:
        """Return the value that changes nothing: the one being asked for, or until then the cloud's.

        Always repeating the cloud's would never settle, as the provider reports a value and then undoes it.
        """
        return self.observed[key].asked(path) if self.writing(key) else self.shown(key, path)

    def missing(self, key: str) -> bool:
        """Say whether the provider has looked for a part and not found it."""
        observed = self._trusted(key)
        return observed is not None and is_missing(observed)

    def connection(self, key: str, name: str) -> str:
        """Return one connection detail of a part that is ours, or nothing."""
        observed = self._trusted(key)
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

    def _trusted(self, key: str) -> Observed | None:
        observed = self.observed.get(key)
        kind = self.kinds.get(observed.type) if observed else None
        if not kind or (kind.lifecycle is Lifecycle.DATA and self.ownership(key, kind) is not Ownership.OURS):
            return None
        return observed


@dataclass(frozen=True)
class Catalog:
    """All that the engine is told about clouds."""

    kinds: Kinds
    describe: Callable[[Scope[Any]], Blueprint]

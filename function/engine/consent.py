"""What a claim may no longer have. A part that is merely kept, by a hold or otherwise, still needs consent.

Only a valid environment or spec is asked: a missing or invalid one says nothing, so a typo is no outage.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from function.api import names
from function.api.claims import Claim, IdentityClaim, PermissionSetRef
from function.api.cloud import matches
from function.api.environment import Environment
from function.engine import clock
from function.engine.blueprint import Form, Lifecycle
from function.engine.observed import Observed
from function.engine.paths import mappings, text
from function.engine.request import Fetcher, Selector
from function.engine.retention import ALL, OBSERVE, Policies
from function.engine.scope import Catalog
from function.engine.slots import Slot
from function.engine.writers import displaced_by

# The keys of an identity's grants say what each was made for, which is all that a hold can know.
_ACCESS = re.compile(r"access/(?P<noun>\w+)/(?P<name>[^/@]+)(@(?P<namespace>[^/]+))?/(?P<level>\w+)/")
_SET = re.compile(r"set/(?P<name>[^/@]+)(@(?P<resource>[^/]+))?/")


def access_prefix(kind: str, name: str, other_namespace: str = "") -> str:
    """Return the start of the keys of an `access` entry's parts. `read/`, `write/` or `usage/` follows."""
    where = f"@{other_namespace}" if other_namespace else ""
    return f"access/{kind.removesuffix('Claim').lower()}/{name}{where}/"


def set_prefix(ref: PermissionSetRef) -> str:
    """Return the start of the keys of a `permissionSets` entry's parts."""
    return f"set/{ref.name}@{ref.resource}/" if ref.resource else f"set/{ref.name}/"


def shared_level(bucket: Observed | None, namespace: str) -> str:
    """Return what a claim offers another namespace. It is not parsed, so an invalid one can withdraw."""
    if not bucket or bucket.type[1] != "BucketClaim":
        return ""
    shares = mappings(bucket.read("spec", "shareWith"))
    return next((text(share.get("level")) for share in shares if share.get("namespace") == namespace), "")


def is_disowned(target: Observed | None) -> bool:
    """Say whether a storage claim reports that its store is somebody else's."""
    inventory = mappings(target.read("status", "inventory")) if target else []
    return any(entry.get("foreign") for entry in inventory)


class Answer(IntEnum):
    """Whether a grant may stay."""

    YES = auto()
    # The environment's no. It gets the grace period, since one commit may change it and the claim together.
    NOT_FOR_LONG = auto()
    NO = auto()


@dataclass(frozen=True)
class Consent:
    """Those whose word counts: the claim and its environment, each if it is valid, and the stores' owners."""

    stored: Observed
    claim: Claim | None
    environment: Environment | None
    catalog: Catalog
    fetcher: Fetcher

    @property
    def excluded(self) -> bool:
        """Whether the environment does not list the claim's namespace."""
        return bool(self.environment and not matches(self.stored.namespace, self.environment.namespaces))

    def revoke(self, slots: Sequence[Slot], now: float) -> None:
        """Mark the slots that must go, whatever would keep them."""
        if self.stored.type[1] == IdentityClaim.kind:
            self._revoke_grants(slots, now)
        elif any(slot.foreign for slot in slots):
            for slot in slots:
                if slot.observed and slot.key.startswith(names.BINDING_KEY):
                    _mark(slot)

    def rights(self, slot: Slot, slots: Sequence[Slot]) -> Policies:
        """Return the most that the provider may do to a part of a held claim."""
        if slot.stateless or self.stored.type[1] == IdentityClaim.kind:
            return ALL
        environment, spec = self.environment, self.stored.read
        management = spec("spec", "management") or ("Observe" if spec("spec", "importName") else "Full")
        if (
            self.excluded
            or "Observe" in (management, environment and environment.management)
            or any(each.foreign or _is_displaced(each) for each in slots)
        ):
            return OBSERVE
        holds_data = slot.kind.lifecycle is Lifecycle.DATA or slot.kind.holds_data
        if holds_data and (spec("spec", "mustExist") or (environment and environment.must_exist)):
            return ("Observe", "Update")
        return ALL if not environment or environment.ephemeral else ("Observe", "Create", "Update")

    def _revoke_grants(self, slots: Sequence[Slot], now: float) -> None:
        kept = [s for s in slots if s.observed and not s.part and s.kind.form in (Form.MANAGED, Form.USAGE)]
        answers = {slot.key: self._answer(slot) for slot in kept if slot.key != IdentityClaim.noun}
        self.fetcher.wait()
        grace = self.environment.failure_grace_seconds if self.environment else 0
        for slot in kept:
            if answers.get(slot.key) is Answer.NOT_FOR_LONG:
                slot.withdrawn_since = (slot.entry and slot.entry.withdrawn_since) or clock.stamp(now)
            overdue = slot.withdrawn_since and clock.age(slot.withdrawn_since, now) >= grace
            if overdue or answers.get(slot.key) is Answer.NO:
                _mark(slot)
        for slot in kept:
            if slot.kind.form is Form.USAGE and not any(s.wanted and slot.refers("by", s) for s in slots):
                slot.pending = None

    def _answer(self, slot: Slot) -> Answer:
        """One grant can serve several entries, and stays while any of them may have it."""
        answers = [self._access(found) for key in slot.keys if (found := _ACCESS.match(key))]
        answers += [self._set(found, slot) for key in slot.keys if (found := _SET.match(key))]
        return max(min(answers, default=Answer.YES), Answer.NOT_FOR_LONG if self.excluded else Answer.YES)

    def _access(self, key: re.Match[str]) -> Answer:
        ours = self.stored.namespace
        kind, name, namespace = f"{key['noun'].title()}Claim", key["name"], key["namespace"] or ours
        enough = ("ReadWrite",) if key["level"] == "write" else ("Read", "ReadWrite")
        if isinstance(self.claim, IdentityClaim) and not any(
            (each.kind, each.name, each.namespace or ours) == (kind, name, namespace)
            and (each.level or "ReadWrite") in enough
            for each in self.claim.spec.access
        ):
            return Answer.NO
        target = self.fetcher.ask(Selector(names.API_VERSION, kind, name, namespace))
        if is_disowned(target) or (namespace != ours and shared_level(target, ours) not in enough):
            return Answer.NO
        return Answer.YES

    def _set(self, key: re.Match[str], slot: Slot) -> Answer:
        ref = PermissionSetRef.model_construct(name=key["name"], resource=key["resource"])
        if isinstance(self.claim, IdentityClaim) and key[0] not in map(
            set_prefix, self.claim.spec.permission_sets
        ):
            return Answer.NO
        # A Usage follows its grant.
        if not self.environment or not slot.observed or slot.kind.form is Form.USAGE:
            return Answer.YES
        covered = self.catalog.covers(self.environment, self.stored.namespace, ref, slot.observed)
        return Answer.YES if covered else Answer.NOT_FOR_LONG


def _mark(slot: Slot) -> None:
    slot.part, slot.pending, slot.revoked = None, None, True


def _is_displaced(slot: Slot) -> bool:
    return bool(slot.observed and displaced_by([(slot.kind, slot.observed)], slot.observed.notes.turn))

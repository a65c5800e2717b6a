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
from function.engine.blueprint import Form
from function.engine.grant_keys import ACCESS_KEY, SET_KEY, includes, is_disowned, set_prefix, shared_level
from function.engine.observed import Observed
from function.engine.request import Fetcher, Selector
from function.engine.scope import Catalog
from function.engine.slots import Slot


class Answer(IntEnum):
    """Whether a grant may stay."""

    YES = auto()
    # The environment withdrew it. Wait for the grace period, since the claim's matching edit may follow.
    NOT_FOR_LONG = auto()
    NO = auto()


@dataclass(frozen=True)
class Consent:
    """Decides what a claim may keep, from its spec, its environment and the owners of the stores it uses."""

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
        answers = [self._access(found) for key in slot.keys if (found := ACCESS_KEY.match(key))]
        answers += [self._set(found, slot) for key in slot.keys if (found := SET_KEY.match(key))]
        return max(min(answers, default=Answer.YES), Answer.NOT_FOR_LONG if self.excluded else Answer.YES)

    def _access(self, key: re.Match[str]) -> Answer:
        ours = self.stored.namespace
        kind, name, namespace = f"{key['noun'].title()}Claim", key["name"], key["namespace"] or ours
        needed = "ReadWrite" if key["level"] == "write" else "Read"
        if isinstance(self.claim, IdentityClaim) and not any(
            (each.kind, each.name, each.namespace or ours) == (kind, name, namespace)
            and includes(each.level or "ReadWrite", needed)
            for each in self.claim.spec.access
        ):
            return Answer.NO
        target = self.fetcher.ask(Selector(names.API_VERSION, kind, name, namespace))
        if is_disowned(target) or (namespace != ours and not includes(shared_level(target, ours), needed)):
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

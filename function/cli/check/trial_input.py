"""One claim with all that it is composed from, run through the real function as `plan` would run it."""

import json
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from function.api import names
from function.api.claims import Claim, StorageClaim
from function.api.cloud import matches
from function.claims import naming
from function.cli import planning
from function.cli.check.settings import Setting
from function.cli.simulation import provider
from function.cli.simulation.cluster import Ref, ref_of
from function.cli.simulation.direct import DirectCluster
from function.cli.simulation.pipeline import Object
from function.cli.sources import Source, Sources
from function.kinds.identity.claim import IdentityClaim

# Fields that only name other objects. Whether a field is there can change an answer, but not what it says.
_NAMING = ("storageName", "bindingName", "passwordSecretRef")


class Result(NamedTuple):
    # Why the claim would stall; both are empty if it would not.
    reason: str
    message: str
    secret_keys: frozenset[str]
    # The claim with its status, which is all that an identity reads of it.
    body: Object


@dataclass(frozen=True, eq=False)
class TrialInput:
    claim: Claim
    setting: Setting
    # For an identity, the claim that each entry of its `access` names.
    targets: tuple["TrialInput", ...] = ()
    # Its password Secret or its ServiceAccount, if the manifests have it.
    given: Object | None = None

    @cached_property
    def identity(self) -> Hashable:
        """Equal for cases that are the same in every respect."""
        targets = tuple(each.identity for each in self.targets)
        return self.setting, self.claim.kind, self.claim.model_dump_json(), json.dumps(self.given), targets

    @cached_property
    def shape(self) -> Hashable:
        """Equal for cases that differ only in names that cannot change what the function answers."""
        claim = self.claim
        spec = claim.spec.model_dump(by_alias=True, exclude_none=True)
        if self.given or "restoreFrom" in spec:
            # The function compares what these say with names that it derives from the claim's own.
            return self.identity
        spec |= {field: True for field in _NAMING if field in spec}
        if isinstance(claim, IdentityClaim):
            spec["access"] = [(each.level, each.namespace) for each in claim.spec.access]
            spec["serviceAccount"] = claim.spec.service_account.create
            # Names go into policies, and IAM limits those in size.
            spec["names"] = [_outline(each.claim) for each in (self, *self.targets)]
        confirmations = {k: v for k, v in claim.metadata.annotations.items() if k.startswith(names.GROUP)}
        described = json.dumps([claim.kind, spec, confirmations, self._permitted()])
        return self.setting, described, tuple(each.shape for each in self.targets)

    def run(self, targets: Sequence[Result]) -> Result:
        """Settle the claim, given the results of its targets."""
        setting = self.setting
        source = Source(setting.config, self.claim, setting.step_input)
        cluster = _ClusterOfOne(source.ref)
        planning.load_into(cluster, Sources([source], [] if setting.step_input else [setting.config]))
        cluster.objects |= {ref_of(each.body): each.body for each in targets}
        if self.given:
            cluster.apply(self.given)
        provider.settle(cluster)
        secrets = (
            part for key, part in cluster.parts(source.ref).items() if key.startswith(names.BINDING_KEY)
        )
        keys = frozenset(key for secret in secrets for key in secret["data"])
        return Result(*cluster.stall(source.ref), keys, cluster.objects[source.ref])

    def _permitted(self) -> list[bool]:
        """Match the claim's names against each of the environment's lists of globs."""
        claim, environment = self.claim, self.setting.environment
        section = environment.aws or environment.gcp
        sets = section.permission_sets.values() if section else ()
        lists = [environment.namespaces, *(each.namespaces for each in sets)]
        destroyed = (claim.id, f"{claim.namespace}/{naming.subject(claim)}")
        return [
            *(matches(claim.namespace, globs) for globs in lists),
            *(
                matches(each, environment.allow_destroy)
                for each in destroyed
                if isinstance(claim, StorageClaim)
            ),
        ]


class _ClusterOfOne(DirectCluster):
    """Reconciles one claim. Any others have settled already, in clusters of their own."""

    def __init__(self, claim: Ref) -> None:
        super().__init__()
        self._claim = claim

    def claims(self) -> list[Ref]:
        return [self._claim]


def _outline(claim: Claim) -> str:
    return re.sub("[a-z0-9]", "x", f"{claim.namespace}/{naming.subject(claim)}")

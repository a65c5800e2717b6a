"""The comparison: which stores no claim holds, and which environment each belongs to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from function.api import names
from function.api.environment import Environment
from function.claims import naming
from function.claims.kind import Listed
from function.cli.orphans.holders import Holder, Holders
from function.cli.orphans.listing import Resource
from function.clouds.gcp.labels import as_label


@dataclass(frozen=True)
class Orphan:
    """A store that no claim holds."""

    store: Resource
    # The name of its EnvironmentConfig and what that says, as far as they are known.
    config: str = ""
    environment: Environment | None = None

    @property
    def owner_id(self) -> str:
        """The id that a claim made from the store's tags would have. A preview's is another."""
        store = self.store
        if not self.environment:
            return store.owner_id
        return naming.identify(self.environment, store.namespace, store.kind, store.storage_name)


@dataclass(frozen=True)
class Findings:
    """The orphans, and what else someone who is clearing up should know."""

    orphans: list[Orphan]
    stores: int
    notes: list[str]
    # Why the listing cannot be the one that goes with the claims; empty if it can.
    mismatch: str = ""


def search(resources: Sequence[Resource], holders: Holders) -> Findings:
    """Compare the cloud with the claims."""
    stores = sorted(
        (each for each in resources if each.role is Listed.STORE),
        key=lambda store: (store.namespace, store.kind, store.storage_name, store.address),
    )
    held = {store.address: holder for store in stores if (holder := holders.of(store))}
    # With no EnvironmentConfig to ask, the claims of a store's neighbours say what theirs is called.
    configs = {
        _environment_tag(each): held[each.address].environment for each in stores if each.address in held
    }
    orphans, elsewhere = [], Counter[str]()
    for store in (each for each in stores if each.address not in held):
        tag = _environment_tag(store)
        if candidates := _candidates(store, holders.environments):
            orphans.append(max(candidates, key=_fit))
        elif not holders.environments or not tag:
            orphans.append(Orphan(store, configs.get(tag, "")))
        else:
            elsewhere[" ".join(filter(None, (tag, store.account, store.region)))] += 1
    notes = [
        *_caveats(holders),
        *(
            f"Passed over {count} of environment {where}, which is not among the EnvironmentConfigs given"
            for where, count in sorted(elsewhere.items())
        ),
        *_remains(resources, holders),
    ]
    counted = len(stores) - elsewhere.total()
    live = [each for each in holders.claims if each.has_store]
    from_git = [each for each in holders.claims if each.reported is None]
    if not held and (live or (from_git and not counted)):
        return Findings(orphans, counted, notes, _mismatch((live or from_git)[0], holders, "must"))
    if not held and from_git:
        # With no status to ask, these claims may all be new, beside the stores that older ones left.
        notes.append(f"Warning: {_mismatch(from_git[0], holders, 'may')}")
    return Findings(orphans, counted, notes)


def _mismatch(claim: Holder, holders: Holders, verb: str) -> str:
    cloud = environment.cloud if (environment := holders.environments.get(claim.environment)) else None
    place = f", in {cloud.account} {cloud.region}" if cloud else ""
    return (
        f"the listing has none of the claims' stores, so it {verb} be of the wrong region or account. "
        f"It should have that of {claim.kind} {claim.namespace}/{claim.name}{place}"
    )


def _environment_tag(store: Resource) -> str:
    return store.tags.get(names.TAG_ENVIRONMENT, "")


def _candidates(store: Resource, environments: dict[str, Environment]) -> list[Orphan]:
    """Place a store in each environment that gives its owner id, or else that it appears to be in."""
    placed = [Orphan(store, config, environment) for config, environment in sorted(environments.items())]
    exact = [each for each in placed if each.owner_id == store.owner_id]
    return exact or [each for each in placed if _appears_in(store, environments[each.config])]


def _appears_in(store: Resource, environment: Environment) -> bool:
    cloud = environment.cloud
    return (
        cloud.provider == store.provider
        and _environment_tag(store) == (as_label(environment.name) if environment.gcp else environment.name)
        and store.account in ("", cloud.account)
        and store.region in ("", cloud.region)
    )


def _fit(orphan: Orphan) -> tuple[bool, ...]:
    assert orphan.environment
    exact, preview = orphan.owner_id == orphan.store.owner_id, orphan.environment.ephemeral
    allowed = orphan.environment.admits(orphan.store.namespace)
    return allowed, exact != preview, orphan.config == names.DEFAULT_ENVIRONMENT


def _caveats(holders: Holders) -> Iterator[str]:
    if not holders.claims:
        yield "The input has no storage claims, so every store counts as an orphan"
    if not holders.environments:
        yield (
            "The input has no EnvironmentConfig, so previews and other environments' stores cannot be told "
            "apart. Add the output of `kubectl get environmentconfigs -o yaml`"
        )


def _remains(resources: Sequence[Resource], holders: Holders) -> Iterator[str]:
    """Name what has outlived its store, even if a new store has taken that one's place."""
    stores = {each.owner_id: each for each in resources if each.role is Listed.STORE}
    for each in sorted(resources, key=lambda each: each.address):
        store, part = stores.get(each.owner_id), each.tags.get(names.TAG_PART)
        if store and part and names.TAG_HAS + part not in store.tags:
            yield f"{store.name} has no record of its {part} part, so no claim manages {each.address}"
        if store or holders.of(each):
            continue
        whose = f"{each.kind} {each.namespace}/{each.storage_name}"
        yield f"{whose} has no store, but left a {each.role.name.lower()}: {each.address}"

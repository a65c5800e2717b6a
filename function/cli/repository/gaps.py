"""What a cluster gets but Holdfast could not read: how it is reported, and when it stops a command."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from function.api import names
from function.cli.repository import fields, remote
from function.cli.repository.built import Unseen
from function.cli.repository.checkout import Checkout
from function.cli.repository.clusters import UNNAMED
from function.cli.repository.resemblance import is_claim_type
from function.cli.repository.units import APPLICATION_SET, DECLARERS, Manifest, Unit

NO_CLAIMS = f"{names.GROUP}/no-claims"


class Gap(NamedTuple):
    """Something that could not be read, and the unit of sync that it belongs to."""

    unit: Unit
    unseen: Unseen


def of_whole_tree(
    manifests: Iterable[Manifest],
    checkouts: Iterable[Checkout],
    urls: frozenset[str],
    old_urls: frozenset[str],
) -> Iterator[Gap]:
    """Yield the gaps that no build reports. The URLs are each tree's names for its own repository."""
    for url in sorted(urls - old_urls) if old_urls - urls else ():
        reason = "another URL than before, read as if it were this repository"
        yield Gap(Unit(UNNAMED), Unseen(url, reason, listed=False))
    yield from filter(None, map(_embedded_claims, manifests))
    for checkout in checkouts:
        for path, commit in checkout.submodules.items():
            if not any((checkout.root / path).glob("*")):
                yield Gap(
                    Unit(UNNAMED), Unseen(str(path), "a submodule that is not checked out").given(commit)
                )


def unmarked(gaps: Iterable[Gap], no_claims: Sequence[str]) -> list[Gap]:
    """Leave out what the user says has no claims, by pattern or on the object that declares it."""
    return [gap for gap in gaps if gap.unseen.has_claims or not _is_marked(gap, no_claims)]


def touched(old: Sequence[Gap], new: Sequence[Gap], no_claims: Sequence[str]) -> list[Gap]:
    """Return what a change adds, alters or removes. One that both trees have must be marked in both."""
    before, after = Counter(map(_identity, old)), Counter(map(_identity, new))
    changed = [
        gap
        for gap in (*new, *old)
        if before[_identity(gap)] != after[_identity(gap)] and gap.unseen.touchable and not gap.unseen.failed
    ]
    unique: dict[Hashable, Gap] = {}
    for gap in unmarked(changed, no_claims):
        unique.setdefault((gap.unit.name, gap.unseen.address), gap)
    return list(unique.values())


def failures(gaps: Iterable[Gap]) -> list[str]:
    lines = []
    for unit, unseen in (gap for gap in gaps if gap.unseen.failed):
        declared = f"{unit.declarer.document.where}: {unit}: " if unit.declarer else ""
        way_out = (
            ""
            if unseen.has_claims
            else f"\n  If it holds no claims, --no-claims '{unseen.address}' leaves it out."
        )
        lines.append(f"{declared}{unseen.reason}{way_out}")
    return list(dict.fromkeys(lines))


def listing(gaps: Iterable[Gap]) -> Iterator[str]:
    """Yield one line for each address."""
    unique = {gap.unseen.address: gap.unseen for gap in gaps if gap.unseen.listed and not gap.unseen.failed}
    for address, unseen in sorted(unique.items()):
        yield f"{'Unseen' if unseen.touchable else 'Skipped'} {address}: {unseen.reason.splitlines()[0]}"


def remedy(gap: Gap) -> str:
    unseen = gap.unseen
    ways = [f"let it be fetched with --fetch '{unseen.address}'"] if unseen.fetchable else []
    if unseen.has_claims:
        return f"it shows a claim, so {ways[0] if ways else 'make what it needs readable or fetchable'}"
    ways.append(f"if it holds no claims, say so with --no-claims '{unseen.address}'")
    if gap.unit.declarer:
        ways.append(f'first merge the annotation {NO_CLAIMS}: "true" by itself')
    return ", or ".join(ways)


def _embedded_claims(manifest: Manifest) -> Gap | None:
    """Find an object that has some other controller make claims, as a ResourceSet does."""
    spec = manifest.document.get("spec")
    # A Composition's claims belong to its composites, and a declarer's are read where they are built.
    if manifest.kind == "Composition" or manifest.group_kind in DECLARERS or not _has_claim(spec):
        return None
    unseen = Unseen(f"{manifest.kind}/{manifest.name}", "claims that another controller makes")
    return Gap(manifest.unit, unseen.given(spec))


def _has_claim(value: object) -> bool:
    if isinstance(value, dict):
        api_version, kind = fields.text(value, "apiVersion"), fields.text(value, "kind")
        is_claim = bool(api_version) and "spec" in value and is_claim_type(api_version, kind)
        return is_claim or _has_claim([*value.values()])
    return isinstance(value, list) and any(map(_has_claim, value))


def _identity(gap: Gap) -> tuple[str, ...]:
    unit = gap.unit
    return unit.route[0], unit.name, unit.namespace, *unit.release[:-1], gap.unseen.address, gap.unseen.digest


def _is_marked(gap: Gap, patterns: Sequence[str]) -> bool:
    if gap.unseen.failed:
        # `--no-claims '*'` is for other people's charts, and must not hide a broken build of one's own.
        patterns = [each for each in patterns if not each.startswith("*")]
    own = gap.unit.declarer
    generator = own and own.unit.declarer
    markers = [own, generator if generator and generator.group_kind == APPLICATION_SET else None]
    annotated = any(each and str(each.annotations.get(NO_CLAIMS)).lower() == "true" for each in markers)
    return annotated or remote.matches(gap.unseen.address, patterns)

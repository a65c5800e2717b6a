"""A claim that waits for something in a later wave holds up the very wave it waits for."""

from collections.abc import Iterator

from function.api.claims import Claim
from function.cli.check import waves
from function.cli.check.findings import Finding
from function.cli.repository.catalog import Catalog
from function.cli.repository.tree import Order
from function.cli.repository.units import Manifest


def check(catalog: Catalog) -> Iterator[Finding]:
    tree = catalog.tree
    for manifest, claim in catalog.claims.items():
        late = [
            needed
            for needed in _needs(catalog, manifest, claim)
            if needed and tree.order(needed, manifest) is Order.AFTER
        ]
        if late:
            last = max(late, key=lambda needed: needed.position or ())
            yield waves.deadlock(tree, manifest, last, f"{waves.place(manifest)} needs {waves.place(last)}")


def _needs(catalog: Catalog, manifest: Manifest, claim: Claim) -> Iterator[Manifest | None]:
    yield catalog.config_of(manifest)
    for api_version, kind, name, namespace in claim.references():
        where = manifest.namespace if namespace == claim.namespace else namespace
        yield catalog.find((api_version.rpartition("/")[0], kind), name, manifest, where)

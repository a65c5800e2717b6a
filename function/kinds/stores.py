"""The kinds that hold data. To register one, name its folder here."""

from typing import TypeVar

from function.clouds.aws.store import AwsStore
from function.clouds.gcp.store import GcpStore
from function.kinds import bucket, cache, database, queue

S = TypeVar("S")

STORES = {each.KIND.model.kind: each.KIND for each in (bucket, cache, database, queue)}
# The kinds that have `shareWith`, in words.
SHAREABLE = " or ".join(kind.model.noun for kind in STORES.values() if kind.model.is_shareable())


def _on(cloud: str, shape: type[S]) -> dict[str, S]:
    found = {
        name: store for name, kind in STORES.items() if isinstance(store := kind.clouds.get(cloud), shape)
    }
    if lacking := STORES.keys() - found.keys():
        raise TypeError(f"{', '.join(sorted(lacking))} has no {shape.__name__} for {cloud}")
    return found


ON_AWS, ON_GCP = _on("aws", AwsStore), _on("gcp", GcpStore)

"""Google Cloud, through provider-upjet-gcp."""

from collections.abc import Callable

from function.clouds.gcp import bucket, cache, database, grants, identity, instance
from function.engine.blueprint import Blueprint

KINDS = (*identity.KINDS, *grants.KINDS, *bucket.KINDS, *cache.KINDS, *instance.KINDS, *database.KINDS)
covers = grants.covers
BLUEPRINTS: dict[str, Callable[..., Blueprint]] = {
    "IdentityClaim": identity.describe,
    "BucketClaim": bucket.describe,
    "CacheClaim": cache.describe,
    "DatabaseClaim": database.describe,
}

"""AWS, through provider-upjet-aws."""

from collections.abc import Callable

from function.clouds.aws import bucket, cache, database, grants, identity, instance
from function.engine.blueprint import Blueprint

KINDS = (*identity.KINDS, *grants.KINDS, *bucket.KINDS, *cache.KINDS, *instance.KINDS)
covers = grants.covers
BLUEPRINTS: dict[str, Callable[..., Blueprint]] = {
    "IdentityClaim": identity.describe,
    "BucketClaim": bucket.describe,
    "CacheClaim": cache.describe,
    "DatabaseClaim": database.describe,
}

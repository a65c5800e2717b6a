"""CacheClaim."""

from function.claims.kind import StoreKind
from function.kinds.cache.aws import AWS
from function.kinds.cache.claim import CacheClaim, claimed_levels
from function.kinds.cache.gcp import GCP

KIND = StoreKind(model=CacheClaim, example={}, levels=claimed_levels, clouds={"aws": AWS, "gcp": GCP})

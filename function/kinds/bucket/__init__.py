"""BucketClaim."""

from function.claims.kind import StoreKind
from function.kinds.bucket.aws import AWS
from function.kinds.bucket.claim import BucketClaim, claimed_levels
from function.kinds.bucket.gcp import GCP

KIND = StoreKind(model=BucketClaim, example={}, levels=claimed_levels, clouds={"aws": AWS, "gcp": GCP})

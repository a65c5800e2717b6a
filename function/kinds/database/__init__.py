"""DatabaseClaim."""

from function.claims.kind import StoreKind
from function.kinds.database.adoption import adopting
from function.kinds.database.aws import AWS
from function.kinds.database.claim import DatabaseClaim, claimed_levels
from function.kinds.database.gcp import GCP

KIND = StoreKind(
    model=DatabaseClaim,
    example={"version": "16"},
    levels=claimed_levels,
    adopting=adopting,
    clouds={"aws": AWS, "gcp": GCP},
)

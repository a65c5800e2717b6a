"""QueueClaim."""

from function.claims.kind import StoreKind
from function.kinds.queue.adoption import adopting
from function.kinds.queue.aws import AWS
from function.kinds.queue.claim import QueueClaim, claimed_levels
from function.kinds.queue.gcp import GCP

KIND = StoreKind(
    model=QueueClaim, example={}, levels=claimed_levels, adopting=adopting, clouds={"aws": AWS, "gcp": GCP}
)

"""IdentityClaim."""

from functools import partial

from function.claims.kind import ClaimKind
from function.kinds.identity.aws import AWS
from function.kinds.identity.aws.grants import covers as aws_covers
from function.kinds.identity.claim import IdentityClaim
from function.kinds.identity.gcp import GCP
from function.kinds.identity.gcp.grants import covers as gcp_covers
from function.kinds.identity.revocation import revoke_grants

KIND = ClaimKind(
    model=IdentityClaim,
    example={},
    clouds={"aws": AWS, "gcp": GCP},
    revoke=partial(revoke_grants, {"aws": aws_covers, "gcp": gcp_covers}),
)

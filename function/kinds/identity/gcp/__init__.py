"""An IdentityClaim on GCP."""

from function.claims.kind import Implementation
from function.clouds.gcp.members import PROJECT_MEMBER
from function.kinds.identity.gcp.blueprint import ACCOUNT, describe
from function.kinds.identity.gcp.grants import ACCOUNT_MEMBER

GCP = Implementation(describe=describe, resource_types=(ACCOUNT, ACCOUNT_MEMBER, PROJECT_MEMBER), made_up={})

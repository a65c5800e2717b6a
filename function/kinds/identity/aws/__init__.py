"""An IdentityClaim on AWS."""

from function.claims.kind import Implementation
from function.clouds.aws.iam import ROLE_POLICY
from function.kinds.identity.aws.blueprint import ASSOCIATION, ROLE, describe
from function.kinds.identity.aws.grants import ATTACHMENT

AWS = Implementation(
    describe=describe, resource_types=(ROLE, ASSOCIATION, ROLE_POLICY, ATTACHMENT), made_up={}
)

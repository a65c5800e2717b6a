"""What IAM allows on a cache: to an identity, and to the provider."""

from collections.abc import Iterator

from function.api.aws import Aws
from function.api.rights import READ
from function.clouds.aws.ceiling import Service, aws, on_behalf, store_arns
from function.clouds.aws.iam import Statement, allow, arn, statement
from function.clouds.common.site import Site
from function.clouds.common.target import Target
from function.kinds.cache.claim import CacheClaim

_CONNECT = ["elasticache:Connect"]
_PROVIDER = Service(
    "elasticache",
    read="""DescribeCacheClusters DescribeReplicationGroups DescribeUserGroups DescribeUsers
        ListTagsForResource""",
    write="""CreateReplicationGroup ModifyReplicationGroup IncreaseReplicaCount DecreaseReplicaCount
        CreateUser ModifyUser CreateUserGroup ModifyUserGroup AddTagsToResource RemoveTagsFromResource""",
    destroy="DeleteReplicationGroup DeleteUser DeleteUserGroup",
)


def grants(target: Target, cloud: Aws) -> dict[str, list[Statement]]:
    """Return what a role needs to log in."""
    resources = [
        arn(cloud, "elasticache", f"{what}:{target.cloud_name}") for what in ("replicationgroup", "user")
    ]
    return {READ: [allow(_CONNECT, resources)]}


def boundary(site: Site) -> Iterator[Statement]:
    """Yield that grant, widened to every cache."""
    if aws(site).cache:
        yield statement("Allow", _CONNECT, _caches(site, "replicationgroup:{}", "user:{}"))


def provider(site: Site) -> Iterator[Statement]:
    """Yield what the provider needs."""
    cloud = aws(site)
    if cloud.cache:
        groups = (f"subnetgroup:{cloud.cache.subnet_group}", "parametergroup:*")
        own = _caches(site, "replicationgroup:{}", "cluster:{}-*", "user:{}", "usergroup:{}")
        yield from _PROVIDER.statements(site, own + [arn(cloud, "elasticache", each) for each in groups], own)
        yield from on_behalf(site, "elasticache")


def _caches(site: Site, *forms: str) -> list[str]:
    return store_arns(site, CacheClaim.kind, "elasticache", *forms)

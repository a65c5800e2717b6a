"""What the AWS provider may do to stores. It can delete one only if claims can be armed."""

from collections.abc import Iterator
from dataclasses import dataclass

from function.cli.ceiling.iam import aws, statement, stores
from function.cli.ceiling.sites import Site
from function.clouds.aws.iam import Statement, arn


@dataclass(frozen=True)
class Service:
    """A service's actions, without its prefix, by how much they can do."""

    name: str
    read: str
    write: str
    destroy: str

    def statements(self, site: Site, resources: list[str], read_on: list[str]) -> Iterator[Statement]:
        """Yield as much as the environment calls for."""
        for actions, needed, on in (
            (self.read, True, read_on),
            (self.write, site.writes, resources),
            (self.destroy, site.destroys, resources),
        ):
            if needed:
                yield statement("Allow", (f"{self.name}:{action}" for action in actions.split()), on)


S3 = Service(
    "s3",
    # The provider reads every setting of a bucket, set or not.
    read="""ListBucket GetBucket* GetAccelerateConfiguration GetEncryptionConfiguration
        GetLifecycleConfiguration GetReplicationConfiguration ListTagsForResource""",
    write="""CreateBucket PutBucketOwnershipControls PutBucketPolicy PutBucketPublicAccessBlock
        PutBucketTagging PutBucketVersioning PutEncryptionConfiguration PutLifecycleConfiguration
        TagResource UntagResource""",
    destroy="DeleteBucket DeleteObject DeleteObjectVersion ListBucketVersions",
)
RDS = Service(
    "rds",
    read="DescribeDBInstances ListTagsForResource",
    write="""CreateDBInstance ModifyDBInstance RebootDBInstance RestoreDBInstanceFromDBSnapshot
        RestoreDBInstanceToPointInTime AddTagsToResource RemoveTagsFromResource""",
    destroy="DeleteDBInstance CreateDBSnapshot",
)
ELASTICACHE = Service(
    "elasticache",
    read="""DescribeCacheClusters DescribeReplicationGroups DescribeUserGroups DescribeUsers
        ListTagsForResource""",
    write="""CreateReplicationGroup ModifyReplicationGroup IncreaseReplicaCount DecreaseReplicaCount
        CreateUser ModifyUser CreateUserGroup ModifyUserGroup AddTagsToResource RemoveTagsFromResource""",
    destroy="DeleteReplicationGroup DeleteUser DeleteUserGroup",
)


def allowed(site: Site) -> Iterator[Statement]:
    """Yield what an environment's buckets, databases and caches need."""
    buckets = stores(site, "BucketClaim", "s3", "{}")
    yield from S3.statements(site, buckets + stores(site, "BucketClaim", "s3", "{}/*"), buckets)
    yield from _databases(site)
    yield from _caches(site)
    if site.writes:
        yield from _prerequisites(site)


def _databases(site: Site) -> Iterator[Statement]:
    cloud = aws(site)
    if cloud.database:
        # A write is authorised against every resource that it names, the groups included.
        groups = [
            arn(cloud, "rds", name) for name in (f"subgrp:{cloud.database.subnet_group}", "pg:*", "og:*")
        ]
        own = stores(site, "DatabaseClaim", "rds", "db:{}", "snapshot:{}-*", "snapshot:rds:{}-*")
        # The provider finds an instance by filtering the list of all.
        yield from RDS.statements(site, own + groups, [arn(cloud, "rds", "db:*")])


def _caches(site: Site) -> Iterator[Statement]:
    cloud = aws(site)
    if cloud.cache:
        groups = [
            arn(cloud, "elasticache", name)
            for name in (f"subnetgroup:{cloud.cache.subnet_group}", "parametergroup:*")
        ]
        own = stores(
            site,
            "CacheClaim",
            "elasticache",
            "replicationgroup:{}",
            "cluster:{}-*",
            "user:{}",
            "usergroup:{}",
        )
        yield from ELASTICACHE.statements(site, own + groups, own)


def _prerequisites(site: Site) -> Iterator[Statement]:
    """Yield what RDS and ElastiCache do with their caller's rights."""
    cloud = aws(site)
    services = [name for name, used in (("rds", cloud.database), ("elasticache", cloud.cache)) if used]
    if not services:
        return
    yield statement(
        "Allow",
        ["iam:CreateServiceLinkedRole"],
        [arn(cloud, "iam", "role/aws-service-role/*")],
        StringEquals={"iam:AWSServiceName": [f"{service}.amazonaws.com" for service in services]},
    )
    yield statement("Allow", ["kms:DescribeKey"], [arn(cloud, "kms", "key/*")])
    if cloud.database:
        secrets = [arn(cloud, "secretsmanager", "secret:rds!*")]
        yield statement("Allow", ["secretsmanager:CreateSecret", "secretsmanager:TagResource"], secrets)
    if cloud.kms_key_arn:
        through = [f"{service}.{cloud.region}.amazonaws.com" for service in (*services, "secretsmanager")]
        actions = ["kms:DescribeKey", "kms:CreateGrant", "kms:Decrypt", "kms:GenerateDataKey"]
        yield statement("Allow", actions, [cloud.kms_key_arn], StringEquals={"kms:ViaService": through})

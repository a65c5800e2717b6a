"""The permissions boundary: the most that any role of a claim can do, whatever is attached to it."""

from collections.abc import Iterator

from function.cli.ceiling.iam import aws, statement, stores
from function.cli.ceiling.sites import Site
from function.clouds.aws.grants import ACTIONS
from function.clouds.aws.iam import Statement, arn


def statements(site: Site) -> Iterator[Statement]:
    """Yield every grant that Holdfast can make in an environment, widened to all stores and namespaces."""
    cloud = aws(site)
    yield statement(
        "Allow",
        [action for name, actions in ACTIONS.items() if name.startswith("bucket-") for action in actions],
        stores(site, "BucketClaim", "s3", "{}", "{}/*"),
        StringEquals={"aws:ResourceAccount": cloud.account_id},
    )
    if cloud.cache:
        caches = stores(site, "CacheClaim", "elasticache", "replicationgroup:{}", "user:{}")
        yield statement("Allow", ACTIONS["cache"], caches)
    if cloud.database:
        instances = stores(site, "DatabaseClaim", "rds", "db:{}")
        yield statement("Allow", ACTIONS["database"], instances)
        # RDS names every managed secret alike, so only the tag tells Holdfast's from the account's others.
        yield statement(
            "Allow",
            ACTIONS["database-secret"],
            [arn(cloud, "secretsmanager", "secret:rds!*")],
            StringLike={"aws:ResourceTag/aws:rds:primaryDBInstanceArn": instances},
        )
    # Any key, because a store goes on needing those that it used before. The data's own grants still apply.
    through = [f"{service}.{cloud.region}.amazonaws.com" for service in ("s3", "secretsmanager")]
    keys = [f"arn:{cloud.partition}:kms:{cloud.region}:*:key/*"]
    yield statement(
        "Allow", ACTIONS["key-read"] + ACTIONS["key-write"], keys, StringEquals={"kms:ViaService": through}
    )
    for permissions in cloud.permission_sets.values():
        for each in permissions.statements:
            resources = (
                text.replace("{namespace}", "*").replace("{resource}", "*") for text in each.resources
            )
            yield statement("Allow", each.actions, resources)

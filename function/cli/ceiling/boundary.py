"""The permissions boundary: the most that any role of a claim can do, whatever is attached to it."""

from collections.abc import Iterator

from function.clouds.aws.ceiling import aws
from function.clouds.aws.iam import Statement, statement
from function.clouds.aws.keys import DECRYPT, ENCRYPT, via
from function.clouds.common.site import Site
from function.kinds.stores import ON_AWS


def statements(site: Site) -> Iterator[Statement]:
    """Yield every grant that Holdfast can make in an environment, widened to all stores and namespaces."""
    cloud = aws(site)
    for store in ON_AWS.values():
        yield from store.boundary(site)
    # Any key, because a store goes on needing those that it used before. The data's own grants still apply.
    keys = [f"arn:{cloud.partition}:kms:{cloud.region}:*:key/*"]
    services = [store.key_service for store in ON_AWS.values() if store.key_service]
    yield statement("Allow", [DECRYPT, ENCRYPT], keys, StringEquals=via(cloud, services))
    for permissions in cloud.permission_sets.values():
        for each in permissions.statements:
            resources = (
                text.replace("{namespace}", "*").replace("{resource}", "*") for text in each.resources
            )
            yield statement("Allow", each.actions, resources)

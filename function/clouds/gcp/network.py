"""The VPC through which pods reach databases and caches."""

from typing import Any

from function.api.gcp import Gcp
from function.claims.context import Context
from function.clouds.common.sections import needed
from function.objects.paths import text
from function.rules.expect import Check


class SameNetwork(Check):
    """A network, which the cloud may show as a whole URL."""

    def holds(self, shown: Any) -> bool:
        return f"/{text(shown)}".endswith(f"/{self.wanted}")


def network(context: Context[Gcp]) -> str:
    """Return the environment's network."""
    return needed(context.cloud.network, "gcp.network", context)

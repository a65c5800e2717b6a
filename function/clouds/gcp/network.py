"""The VPC through which pods reach databases and caches."""

from typing import Any

from function.api.gcp import Gcp
from function.clouds.common.sections import needed
from function.engine.expect import Check
from function.engine.paths import text
from function.engine.scope import Scope


class SameNetwork(Check):
    """A network, which the cloud may show as a whole URL."""

    def holds(self, shown: Any) -> bool:
        return f"/{text(shown)}".endswith(f"/{self.wanted}")


def network(scope: Scope[Gcp]) -> str:
    """Return the environment's network."""
    return needed(scope.cloud.network, "gcp.network", scope)

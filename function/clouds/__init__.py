"""What each claim consists of, cloud by cloud. No module here decides how a part lives or dies."""

from typing import Any

from function.clouds import aws, gcp
from function.clouds.common import kubernetes
from function.engine.blueprint import Blueprint
from function.engine.scope import Catalog, Scope

# By the cloud's key in the environment. Each has its KINDS, and BLUEPRINTS by claim kind.
CLOUDS = {"aws": aws, "gcp": gcp}


def _describe(scope: Scope[Any]) -> Blueprint:
    blueprint: Blueprint = CLOUDS[scope.cloud.provider].BLUEPRINTS[scope.claim.kind](scope.claim, scope)
    return blueprint


CATALOG = Catalog(
    kinds={kind.type: kind for module in (kubernetes, *CLOUDS.values()) for kind in module.KINDS},
    describe=_describe,
)

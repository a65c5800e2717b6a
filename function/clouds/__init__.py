"""What each claim consists of, cloud by cloud. No module here decides how a part lives or dies."""

from typing import Any

from function.api.claims import PermissionSetRef
from function.api.environment import Environment
from function.clouds import aws, gcp
from function.clouds.common import kubernetes, password
from function.engine.blueprint import Blueprint
from function.engine.observed import Observed
from function.engine.scope import Catalog, Scope

# By the cloud's key in the environment. Each has its KINDS, BLUEPRINTS by claim kind, and `covers`.
CLOUDS = {"aws": aws, "gcp": gcp}


def _describe(scope: Scope[Any]) -> Blueprint:
    password.strike_earlier_passwords(scope)
    blueprint: Blueprint = CLOUDS[scope.cloud.provider].BLUEPRINTS[scope.claim.kind](scope.claim, scope)
    return blueprint


def _covers(environment: Environment, namespace: str, ref: PermissionSetRef, grant: Observed) -> bool:
    return bool(CLOUDS[environment.cloud.provider].covers(environment.cloud, namespace, ref, grant))


CATALOG = Catalog(
    kinds={kind.type: kind for module in (kubernetes, *CLOUDS.values()) for kind in module.KINDS},
    describe=_describe,
    covers=_covers,
)

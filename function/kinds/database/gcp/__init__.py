"""A DatabaseClaim on Cloud SQL."""

from typing import Any

from function.claims.kind import Listed, Simulated
from function.clouds.gcp.members import PROJECT_GRANTOR, PROJECT_MEMBER, Grantable
from function.clouds.gcp.store import GcpStore, in_network
from function.kinds.database.gcp import grants
from function.kinds.database.gcp.blueprint import DATABASE, USER, describe
from function.kinds.database.gcp.instance import INSTANCE, NAME_LENGTH


def _made_up(instance: Simulated) -> dict[str, Any]:
    asked = instance.asked
    return {
        "settings": {"activationPolicy": "ALWAYS", **asked["settings"]},
        "connectionName": f"{asked['project']}:{asked['region']}:{instance.external_name}",
        "privateIpAddress": instance.token,
    }


GCP = GcpStore(
    describe=describe,
    resource_types=(INSTANCE, DATABASE, USER),
    cloud_name=lambda claim, context: context.store_name(claim, NAME_LENGTH),
    grant_types=(PROJECT_MEMBER,),
    grants=grants.grants,
    grantable=(Grantable(PROJECT_MEMBER, (grants.CONNECT, grants.LOG_IN), PROJECT_GRANTOR),),
    is_installed=lambda _: True,
    # A policy may give one member the same role under this many conditions, and each database takes one.
    most_per_identity=20,
    # Even a standby gives each identity a database user.
    provider=lambda site: in_network(site, "cloudsql", "cloudsql.users.create"),
    listed={"sqladmin.googleapis.com/Instance": Listed.STORE},
    made_up={INSTANCE: _made_up},
)

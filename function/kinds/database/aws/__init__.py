"""A DatabaseClaim on RDS."""

import zlib
from typing import Any

from function.claims.kind import Listed, Simulated
from function.clouds.aws.offers import made_up_version
from function.clouds.aws.store import AwsStore
from function.kinds.database.aws import access
from function.kinds.database.aws.blueprint import MANAGE, describe
from function.kinds.database.aws.instance import INSTANCE, NAME_LENGTH

# RDS keeps these when a spec stops listing them.
_KEPT = ("backupWindow", "iops", "storageThroughput")


def _made_up(instance: Simulated) -> dict[str, Any]:
    asked, token = instance.asked, instance.token
    shown = {
        **made_up_version(instance),
        **instance.kept(*_KEPT),
        # The spec of an import or a copy does not state these.
        "dbName": asked.get("dbName") or instance.claim_spec.get("databaseName", token),
        "username": asked.get("username", token),
        "status": "available",
        "address": token,
        "resourceId": token,
        "port": asked.get("port", 3306 if asked.get("engine") == "mysql" else 5432),
    }
    if MANAGE in instance.left_alone or asked.get(MANAGE):
        account = f"{zlib.crc32(token.encode()):012}"
        secret = f"arn:aws:secretsmanager:{asked['region']}:{account}:secret:rds!db-{token}"
        shown["masterUserSecret"] = [{"secretArn": secret, "secretStatus": "active"}]
    return shown


AWS = AwsStore(
    describe=describe,
    resource_types=(INSTANCE,),
    cloud_name=lambda claim, context: context.store_name(claim, NAME_LENGTH),
    grants=access.grants,
    key_service="secretsmanager",
    boundary=access.boundary,
    provider=access.provider,
    listed={"rds:db": Listed.STORE, "rds:snapshot": Listed.SNAPSHOT},
    made_up={INSTANCE: _made_up},
)

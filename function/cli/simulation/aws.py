"""What AWS adds to a resource by itself."""

import zlib

from function.api import names
from function.cli.simulation.pipeline import Object

_MANAGE = "manageMasterUserPassword"
# RDS keeps these when a spec stops listing them.
_KEPT = ("backupWindow", "iops", "storageThroughput")


def computed(part: Object, token: str) -> Object:
    """Return the `atProvider` fields that are not an echo of the spec."""
    asked = part["spec"]["forProvider"]
    shown: Object = {"tagsAll": dict(asked["tags"])} if "tags" in asked else {}
    earlier = part.get("status", {}).get("atProvider", {})
    if version := asked.get("engineVersion") or earlier.get("engineVersionActual"):
        shown["engineVersionActual"] = version
    if part["kind"] == "Instance":
        # An import or a restore does not state these.
        shown |= {field: asked.get(field, token) for field in ("dbName", "username")}
        shown |= {"status": "available", "address": token, "resourceId": token}
        shown["port"] = asked.get("port", 3306 if asked.get("engine") == "mysql" else 5432)
        shown |= {f: earlier[f] for f in _KEPT if f in earlier and f not in asked}
        left_alone = part["spec"].get("initProvider", {})
        if _MANAGE in left_alone or asked.get(_MANAGE):
            account = f"{zlib.crc32(token.encode()):012}"
            arn = f"arn:aws:secretsmanager:{asked['region']}:{account}:secret:rds!db-{token}"
            shown["masterUserSecret"] = [{"secretArn": arn, "secretStatus": "active"}]
    if part["kind"] == "User":
        mode = asked["authenticationMode"]
        shown["authenticationMode"] = {
            "type": mode["type"],
            "passwordCount": len(mode.get("passwordsSecretRef", ())),
        }
    if part["kind"] == "ReplicationGroup":
        name = part["metadata"]["annotations"][names.EXTERNAL_NAME]
        shown |= {"primaryEndpointAddress": token, "port": asked.get("port", 6379)}
        shown |= {"transitEncryptionEnabled": True, "userGroupIds": asked.get("userGroupIds", [name])}
    return shown


def connection(part: Object, token: str) -> dict[str, str]:
    """Return a resource's connection details. Holdfast asks AWS for none."""
    return {}

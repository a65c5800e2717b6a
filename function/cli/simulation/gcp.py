"""What GCP adds to a resource by itself."""

from function.api import names
from function.cli.simulation.cluster import copied
from function.cli.simulation.pipeline import Object


def computed(part: Object, token: str) -> Object:
    """Return the `atProvider` fields that are not an echo of the spec."""
    asked = part["spec"]["forProvider"]
    shown: Object = {"effectiveLabels": dict(asked["labels"])} if "labels" in asked else {}
    earlier = part.get("status", {}).get("atProvider", {})
    if part["kind"] == "Instance":
        shown |= {"host": token, "port": 6378, "serverCaCerts": [{"cert": f"{token}-authority"}]}
        shown["redisVersion"] = asked.get("redisVersion") or earlier.get("redisVersion", "REDIS_7_0")
        # An import does not state these.
        shown |= {"authEnabled": True, "transitEncryptionMode": "SERVER_AUTHENTICATION"}
    if part["kind"] == "DatabaseInstance":
        name = part["metadata"]["annotations"][names.EXTERNAL_NAME]
        shown["settings"] = {"activationPolicy": "ALWAYS", **copied(asked["settings"])}
        shown["connectionName"] = f"{asked['project']}:{asked['region']}:{name}"
        shown["privateIpAddress"] = token
    return shown


def connection(part: Object, token: str) -> dict[str, str]:
    """Return a resource's connection details."""
    if part["kind"] == "Instance":
        return {"attribute.auth_string": f"{token}-auth-string"}
    return {"serverCACertificateCert": f"{token}-authority\n"}

"""What the AWS services share."""

import dataclasses
import re

from botocore.exceptions import ClientError
from moto.backends import get_backend

from tests.cluster.harness.provider.service import Service

ACCOUNT = "111122223333"
REGION = "eu-west-1"


class AwsService(Service):
    def with_initial(self, managed, seen=None):
        """Merge `initProvider` in. Once the resource exists, what only that has is as the cloud shows it."""
        initial, fields = managed.initial, managed.fields
        if seen is not None:
            shown_tags = seen.get("tags") or {}
            tags = {key: shown_tags[key] for key in initial.get("tags", {}) if key in shown_tags}
            initial = {name: seen[name] for name in initial if seen.get(name) is not None}
            initial |= {"tags": tags} if "tags" in fields else {}
        tags = initial.get("tags", {}) | fields.get("tags", {})
        return dataclasses.replace(
            managed, fields=initial | fields | ({"tags": tags} if tags else {}), initial={}
        )


def unless_missing(call, **arguments):
    """Return a call's answer, or None where AWS says that there is no such thing."""
    try:
        return call(**arguments)
    except ClientError as error:
        if re.search("NoSuch|NotFound|NonExistent|404", error.response["Error"]["Code"]):
            return None
        raise


def stored_objects():
    """Return moto's S3 itself. Its API knows no `aws:SecureTransport`, so a TLS-only policy denies all."""
    return get_backend("s3")[ACCOUNT]["aws"]


def tag_list(managed):
    return [{"Key": key, "Value": value} for key, value in managed.get("tags", default={}).items()]


def tags_shown(listed):
    """Return `tags` and `tagsAll`. An untagged resource has neither key."""
    tags = {tag["Key"]: tag["Value"] for tag in listed}
    return {"tags": tags or None, "tagsAll": tags or None}

"""What the AWS services share."""

from botocore.exceptions import ClientError
from moto.backends import get_backend

ACCOUNT = "111122223333"
REGION = "eu-west-1"


def unless_missing(call, **arguments):
    """Return a call's answer, or None where AWS says that there is no such thing."""
    try:
        return call(**arguments)
    except ClientError as error:
        if any(word in error.response["Error"]["Code"] for word in ("NoSuch", "NotFound", "404")):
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

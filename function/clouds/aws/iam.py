"""ARNs, tags and policy documents."""

import json
from collections.abc import Iterable
from typing import Any

from function.api.aws import Aws
from function.resources.types import ResourceType, Tagging

IAM = "iam.aws.m.upbound.io/v1beta1"
# AWS allows 50, and the provider adds 3.
TAGS = Tagging("tags", "tagsAll", room=47)
ROLE_POLICY = ResourceType(IAM, "RolePolicy", location=())
ROLE_PREFIX = "holdfast"

Statement = dict[str, Any]


def arn(cloud: Aws, service: str, resource: str) -> str:
    """Return the ARN of something in the environment's account and region."""
    region = "" if service in ("iam", "s3") else cloud.region
    account = "" if service == "s3" else cloud.account_id
    return f"arn:{cloud.partition}:{service}:{region}:{account}:{resource}"


def statement(
    effect: str, actions: Iterable[str], resources: Iterable[str], **condition: dict[str, Any]
) -> Statement:
    """Return a statement. Each keyword is a condition operator."""
    result = {"Effect": effect, "Action": list(actions), "Resource": list(resources)}
    return result | {"Condition": condition} if condition else result


def allow(actions: list[str], resources: list[str], equals: dict[str, Any] | None = None) -> Statement:
    """Return a statement that allows something, if the request's keys are as in `equals`."""
    return statement("Allow", actions, resources, **({"StringEquals": equals} if equals else {}))


def policy(*statements: Statement) -> str:
    """Return a policy document, with no spaces to count against a quota."""
    return json.dumps({"Version": "2012-10-17", "Statement": statements}, separators=(",", ":"))

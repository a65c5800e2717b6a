"""Building IAM policies for several environments at once."""

import json
from collections.abc import Iterable
from typing import Any

from function.api import names
from function.api.aws import Aws
from function.cli.ceiling.sites import Site
from function.clouds.aws.iam import Statement, arn


def aws(site: Site) -> Aws:
    """Return a site's AWS section."""
    assert site.environment.aws
    return site.environment.aws


def stores(site: Site, kind: str, service: str, *forms: str) -> list[str]:
    """Return the ARNs that a claim kind's stores can have. Each form holds `{}` for the store's name."""
    patterns = [f"{names.STORAGE_PREFIX}-*", *sorted(site.imports.get(kind, []))]
    return [arn(aws(site), service, form.format(pattern)) for form in forms for pattern in patterns]


def statement(
    effect: str, actions: Iterable[str], resources: Iterable[str], **condition: dict[str, Any]
) -> Statement:
    """Return a statement. Each keyword is a condition operator."""
    result = {"Effect": effect, "Action": list(actions), "Resource": list(resources)}
    return result | {"Condition": condition} if condition else result


def document(statements: Iterable[Statement]) -> dict[str, Any]:
    """Return a policy. Statements that differ only in their resources are merged, to spare IAM's quota."""
    merged: dict[str, Statement] = {}
    for each in statements:
        first = merged.setdefault(json.dumps(each | {"Resource": None}), each | {"Resource": []})
        first["Resource"] = list(dict.fromkeys(first["Resource"] + each["Resource"]))
    return {"Version": "2012-10-17", "Statement": [each for each in merged.values() if each["Resource"]]}


def size(policy: dict[str, Any]) -> int:
    """Return the characters that count against IAM's quota, which whitespace does not."""
    return len(json.dumps(policy, separators=(",", ":")))

"""Building IAM policies for several environments at once."""

import json
from collections.abc import Iterable
from typing import Any

from function.clouds.aws.iam import Statement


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

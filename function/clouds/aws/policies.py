"""Statements for the policy of a store itself, as opposed to that of a role."""

import re
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import Any

from function.api.aws import Aws
from function.api.rights import READ, WRITE
from function.claims.sharing import Shares
from function.clouds.aws.iam import ROLE_PREFIX, Statement, arn
from function.objects.paths import text


def tls_only(service: str, resources: list[str]) -> Statement:
    """Deny every request that is not encrypted."""
    return _deny(
        "DenyInsecureTransport", [f"{service}:*"], resources, {"Bool": {"aws:SecureTransport": "false"}}
    )


def denials(
    shares: Shares, actions: Mapping[str, list[str]], resources: list[str], cloud: Aws, most_roles: int
) -> Iterator[Statement]:
    """Shut out the roles that have kept a withdrawn grant. `actions` has all that each right gives."""
    everything = list(dict.fromkeys(actions[READ] + actions[WRITE]))
    # An action that both rights give stays allowed while either does.
    only = {
        right: [a for a in actions[right] if a not in actions[other]]
        for right, other in permutations(actions)
    }
    for name, grants, denied in (
        ("Shares", shares.unshared, everything),
        ("Writes", shares.lowered.get(WRITE, []), only[WRITE]),
        ("Reads", shares.lowered.get(READ, []), only[READ]),
    ):
        roles = {text(grant.asked("role")) for grant in grants}
        # Only claims' roles, so that no forged grant can lock the provider out.
        ours = sorted(role for role in roles if re.fullmatch(rf"{ROLE_PREFIX}-[a-z0-9-]+", role))
        if arns := [arn(cloud, "iam", f"role/{role}") for role in ours[:most_roles]]:
            yield _deny(f"DenyWithdrawn{name}", denied, resources, {"ArnEquals": {"aws:PrincipalArn": arns}})


def _deny(name: str, actions: list[str], resources: list[str], condition: dict[str, Any]) -> Statement:
    return {
        "Sid": name,
        "Effect": "Deny",
        "Principal": "*",
        "Action": actions,
        "Resource": resources,
        "Condition": condition,
    }

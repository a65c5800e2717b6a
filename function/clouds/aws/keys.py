"""Every KMS key that a store has used. An object keeps the key that it was written with."""

import re
from collections.abc import Iterable, Mapping

from function.api import names
from function.api.aws import KEY_ARN, Aws
from function.claims.context import Context
from function.clouds.aws.iam import arn
from function.objects.digest import digest

# The output from which identities learn of the keys, separated by spaces.
OUTPUT = "kmsKeyArns"
DECRYPT, ENCRYPT = "kms:Decrypt", "kms:GenerateDataKey"


def key_facts(context: Context[Aws], in_use: Iterable[object]) -> dict[str, str]:
    """Return the store's record of its keys, with those added that are in use now."""
    recorded = [value for tag, value in context.record.facts.items() if tag.startswith(names.TAG_KEY)]
    spelled = (
        arn(context.cloud, "kms", f"key/{key}") if re.fullmatch(r"(mrk-)?[0-9a-f-]{32,36}", str(key)) else key
        for key in (*recorded, *in_use)
    )
    return {names.TAG_KEY + digest(key, 8): key for key in key_arns(spelled)}


def key_output(facts: Mapping[str, str]) -> dict[str, str]:
    """Return the output that lists the keys, if there are any."""
    return {OUTPUT: " ".join(sorted(facts.values()))} if facts else {}


def key_arns(values: Iterable[object]) -> list[str]:
    """Return those values that name exactly one key."""
    return sorted({each for each in values if isinstance(each, str) and re.fullmatch(KEY_ARN, each)})


def via(cloud: Aws, services: Iterable[str]) -> dict[str, list[str]]:
    """Return the condition that a key is used only through these services."""
    return {"kms:ViaService": [f"{service}.{cloud.region}.amazonaws.com" for service in services]}

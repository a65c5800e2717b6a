"""Running the command, and as much of IAM's evaluation as the printed policies use."""

import json
from fnmatch import fnmatchcase

import yaml
from click.testing import CliRunner

from function.main import cli

ADMINISTRATOR = {"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}


def run(*objects, options=()):
    return CliRunner().invoke(cli, ["ceiling", "-", *options], input=yaml.safe_dump_all(objects))


def ceiling(*objects, options=()):
    result = run(*objects, options=options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def listed(value):
    return value if isinstance(value, list) else [value]


def _like(text, patterns):
    return text is not None and any(fnmatchcase(text, pattern) for pattern in listed(patterns))


# A key that the request lacks fails every operator but the negated one.
_OPERATORS = {
    "StringEquals": lambda value, wanted: value in listed(wanted),
    "StringNotEquals": lambda value, wanted: value not in listed(wanted),
    "StringLike": _like,
    "ArnEquals": _like,
}


def allows(policies, action, resource, context=None):
    """Say whether some statement allows the request, and none denies it."""
    effects = {
        statement["Effect"]
        for policy in listed(policies)
        for statement in policy["Statement"]
        if _like(action, statement["Action"])
        and _like(resource, statement["Resource"])
        and all(
            _OPERATORS[operator]((context or {}).get(key), wanted)
            for operator, keys in statement.get("Condition", {}).items()
            for key, wanted in keys.items()
        )
    }
    return effects == {"Allow"}

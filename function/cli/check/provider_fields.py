"""A size's `forProvider` goes to the provider as it is, and the API server refuses a field that it lacks."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from function.api.errors import Path as FieldPath
from function.api.errors import Problem, suggest
from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository import fields, resemblance
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.configs import environment_data, environment_path

# The field names of each mapping, under paths such as `gcp.database.settings`.
NAMES_FILE = Path(__file__).with_suffix(".yaml")


def check(index: ClaimIndex) -> Iterator[Finding]:
    for config in index.all_configs:
        for section, path, given in _passed_through(environment_data(config)):
            for at, choices in _strays(given, section, (*environment_path(config), *path)):
                word = str(at[-1])
                problem = Problem(at, f"the provider has no such field{suggest(word, choices)}")
                # Without a near match it may be no typo, but a field of a newer provider.
                severity = FindingLevel.error_if(bool(resemblance.nearest(word, choices)))
                yield Finding(Rule.PROVIDER_FIELD, severity, config, f"{config}: {problem}", at)


def _passed_through(data: Any) -> Iterator[tuple[str, FieldPath, Any]]:
    for cloud in fields.mapping(data):
        for service in fields.mapping(data, cloud):
            for name, size in fields.mapping(data, cloud, service, "sizes").items():
                path = (cloud, service, "sizes", name, "forProvider")
                yield f"{cloud}.{service}", path, fields.at(size, "forProvider")


def _strays(value: Any, section: str, path: FieldPath) -> Iterator[tuple[FieldPath, list[str]]]:
    """Yield the path of each unknown field, and the fields that may stand in its place."""
    if isinstance(value, list):
        for number, item in enumerate(value):
            yield from _strays(item, section, (*path, number))
    # A mapping that is not listed, such as `redisConfigs`, takes any key.
    elif isinstance(value, dict) and (choices := _names().get(section)):
        for key, inner in value.items():
            if key in choices:
                yield from _strays(inner, f"{section}.{key}", (*path, key))
            elif "${" not in key:
                yield (*path, key), choices


@cache
def _names() -> dict[str, list[str]]:
    names: dict[str, list[str]] = yaml.safe_load(NAMES_FILE.read_text())
    return names

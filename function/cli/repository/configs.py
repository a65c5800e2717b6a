"""Where an environment is written: in an EnvironmentConfig, or inline in a Composition."""

from typing import Any

from function.api import names
from function.api.environment import Environment, parse_environment, parse_input
from function.api.errors import InvalidError, Problem
from function.cli.repository import fields
from function.cli.repository.units import Manifest

COMPOSITION = ("apiextensions.crossplane.io", "Composition")
ENVIRONMENT = (names.ENVIRONMENT_API_VERSION.partition("/")[0], names.ENVIRONMENT_KIND)


def parse(config: Manifest) -> tuple[Environment | None, list[Problem]]:
    """Return an environment if it is valid, and what is wrong with it or with its kind."""
    step = _step_with_input(config)
    problems = [] if step else _mistyped(config)
    try:
        return parse_input(step[1]).environment if step else parse_environment(
            config.document.get("data")
        ), problems
    except InvalidError as error:
        at = environment_path(config)[:-1]
        return None, problems + [Problem((*at, *each.path), each.message) for each in error.problems]


def composition_of(claim: Manifest) -> str:
    return fields.text(claim.document.body, "spec", "crossplane", "compositionRef", "name")


def _mistyped(config: Manifest) -> list[Problem]:
    wanted = {"apiVersion": names.ENVIRONMENT_API_VERSION, "kind": names.ENVIRONMENT_KIND}
    body = config.document.body
    return [Problem((key,), f"must be {value}") for key, value in wanted.items() if body[key] != value]


def step_input(config: Manifest) -> dict[str, Any] | None:
    """Return the Input of Holdfast's step in a Composition."""
    step = _step_with_input(config)
    return step[1] if step else None


def environment_data(config: Manifest) -> Any:
    if config.group_kind == ENVIRONMENT:
        return config.document.get("data")
    return fields.at(step_input(config), "environment")


def environment_path(config: Manifest) -> tuple[str | int, ...]:
    """Return where `environment_data` is written."""
    step = _step_with_input(config)
    return ("spec", "pipeline", step[0], "input", "environment") if step else ("data",)


def _step_with_input(manifest: Manifest) -> tuple[int, dict[str, Any]] | None:
    steps = (
        fields.items(manifest.document.body, "spec", "pipeline") if manifest.group_kind == COMPOSITION else []
    )
    inputs = enumerate(fields.mapping(step, "input") for step in steps)
    return next((each for each in inputs if each[1].get("apiVersion") == names.INPUT_API_VERSION), None)

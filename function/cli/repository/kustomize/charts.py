"""Renders a kustomization's `helmCharts`. Left to kustomize, Helm would pull from any address."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from function.cli.repository import fields, helm
from function.cli.repository.built import Built
from function.cli.repository.checkout import Checkout, Text
from function.cli.repository.documents import InputError
from function.cli.repository.kustomize.kustomization import Body
from function.cli.repository.tools import Tools


def take_from(
    body: Body, file: str, tools: Tools, checkout: Checkout, folder: Path, read: Callable[[str], Text]
) -> Iterator[Built]:
    """Remove the charts from a kustomization, and render each. `read` returns a values file that it names."""
    home = folder / (fields.text(body.pop("helmGlobals", None), "chartHome") or "charts")
    if "helmChartInflationGenerator" in body:
        raise InputError("helmChartInflationGenerator is not read; write helmCharts instead", file)
    for entry in fields.items(body.pop("helmCharts", None)):
        name, repository = fields.text(entry, "name"), fields.text(entry, "repo")
        namespace = fields.text(entry, "namespace") or fields.text(body, "namespace")
        release = helm.Release(fields.text(entry, "releaseName") or "release-name", namespace, file)
        _add_values(release, entry, read)
        if repository:
            yield helm.build_remote(tools, repository, name, str(fields.at(entry, "version") or ""), release)
        else:
            yield helm.build(tools, checkout, home / name, release)


def _add_values(release: helm.Release, entry: Any, read: Callable[[str], Text]) -> None:
    merge = fields.text(entry, "valuesMerge")
    if (file := fields.text(entry, "valuesFile")) and merge != "replace":
        release.values.append(read(file))
    release.add_values(fields.at(entry, "valuesInline"))
    if merge == "merge":
        release.values.reverse()
    release.values += map(read, map(str, fields.items(entry, "additionalValuesFiles")))

"""A kustomization file as kustomize reads it: its names, its spelling, and the fields that name files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from function.cli.repository.checkout import Checkout

FILES = ("kustomization.yaml", "kustomization.yml", "Kustomization")

# Every field of a kustomization, or of a built-in plug-in's settings, that names a file. `*` is each item.
RESOURCES = ("resources", "bases", "components")
PLUGINS = ("generators", "transformers", "validators")
FILE_FIELDS = (
    *("crds.*", "configurations.*", "openapi.path", "replacements.*.path"),
    *("patches.*.path", "patchesJson6902.*.path", "patchesStrategicMerge.*"),
    *(
        f"{each}Generator.*.{name}"
        for each in ("configMap", "secret")
        for name in ("files.*", "envs.*", "env")
    ),
    *("path", "paths.*", "targetFilePath", "files.*", "envs.*", "env"),
)
_OTHER_FIELDS = (
    *("helmCharts", "helmGlobals", "helmChartInflationGenerator", "buildMetadata", "apiVersion", "kind"),
    *("namespace", "namePrefix", "nameSuffix", "commonAnnotations", "commonLabels", "images"),
)
# Go reads a field in any letter case, so `Resources` must not slip by.
_SPELLING = {
    word.casefold(): word
    for path in (*RESOURCES, *PLUGINS, *FILE_FIELDS, *_OTHER_FIELDS)
    for word in path.split(".")
}

Body = dict[str, Any]


def file_in(checkout: Checkout, folder: Path) -> Path | None:
    return next((folder / name for name in FILES if checkout.is_file(folder / name)), None)


def spelled(body: Body) -> Body:
    return {_SPELLING.get(key.casefold(), key): value for key, value in body.items()}


def changed(own: Any, change: Any) -> Any:
    if isinstance(own, list) and isinstance(change, list):
        return own + change
    return own | change if isinstance(own, dict) and isinstance(change, dict) else change


def replaced(value: Any, path: Sequence[str], by: Callable[[str], str]) -> Any:
    if not path:
        return by(value) if isinstance(value, str) else value
    if path[0] == "*":
        return [replaced(each, path[1:], by) for each in value] if isinstance(value, list) else value
    if isinstance(value, dict) and path[0] in (value := spelled(value)):
        return {**value, path[0]: replaced(value[path[0]], path[1:], by)}
    return value

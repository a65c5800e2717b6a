"""Builds a kustomization with the real kustomize.

Left to itself, kustomize fetches any URL and enters any folder that a kustomization names. So it gets copies:
each kustomization in a folder of its own, with every reference checked and replaced by a numbered name.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from function.cli.repository import fields
from function.cli.repository.built import Built, Unseen, shows_claims
from function.cli.repository.checkout import Checkout, Text
from function.cli.repository.documents import Document, InputError, TemplateError
from function.cli.repository.kustomize.kustomization import FILES, Body, file_in, spelled
from function.cli.repository.kustomize.staging import Chain, Stage
from function.cli.repository.programs import ProgramError
from function.cli.repository.tools import Tools

__all__ = ["FILES", "build", "existing", "file_in", "is_component", "patch"]


def existing(checkout: Checkout, folder: Path, components: Any) -> list[str]:
    """Leave out the components that are missing, as both engines can be told to."""
    return [each for each in map(str, fields.items(components)) if checkout.is_folder(folder / each)]


def is_component(checkout: Checkout, folder: Path) -> bool:
    with suppress(InputError):
        file = file_in(checkout, folder)
        return bool(file and spelled(checkout.text(file).mapping()).get("kind") == "Component")
    return False


def build(
    tools: Tools,
    checkout: Checkout,
    folder: Path,
    changes: Mapping[str, Any] = {},
    listing: Sequence[Path] = (),
) -> Built:
    """Build a folder with an engine's changes to its kustomization. A folder without one builds `listing`."""

    def copy(stage: Stage) -> str:
        own = file_in(checkout, folder)
        text = checkout.text(own) if own else Text(checkout.name(folder), "")
        resources = {} if own else {"resources": [str(path.relative_to(folder)) for path in listing]}
        return stage.kustomization(checkout, folder, text, {**resources, **changes}, Chain())

    return _build(tools, checkout.address(folder), checkout.name(folder), copy)


def patch(tools: Tools, documents: Sequence[Document], by: Text, body: Body) -> Built:
    """Apply a kustomization that has no resources of its own to some objects."""

    def copy(stage: Stage) -> str:
        # It belongs to no repository, so a path in it must name no file.
        nowhere = tools.scratch / "nowhere"
        return stage.kustomization(Checkout(nowhere), nowhere, by, body, Chain(), documents)

    return _build(tools, by.file, by.file, copy)


def _build(tools: Tools, address: str, name: str, copy: Callable[[Stage], str]) -> Built:
    stage = Stage(tools)
    try:
        stage.built.documents = stage.run(copy(stage))
    except InputError as error:
        # A patch or a replacement may have been meant for the base that is missing.
        excused = stage.lacks_base and isinstance(error, ProgramError)
        files = list(stage.files.values())
        unseen = Unseen(
            address,
            f"{name}: {error.message}",
            failed=not excused,
            has_claims=shows_claims(files),
            may_lack_values=isinstance(error, TemplateError),
        )
        stage.built.unseen.append(unseen.given(files))
    return stage.built

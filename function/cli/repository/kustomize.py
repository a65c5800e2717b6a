"""The little of kustomize needed to read a tree that has not been built: patches are not objects."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from function.cli.repository import fields
from function.cli.repository.documents import Document


class Kustomizations:
    """The kustomization files of a tree, by folder."""

    def __init__(self, documents: Iterable[Document], folders: dict[str, Path]) -> None:
        self._folders = folders
        self._bodies = {
            folders[document.file]: document.body
            for document in documents
            if document.api_version.startswith("kustomize.config.k8s.io/")
        }
        self._patches = {
            (folder / path).resolve()
            for folder, body in self._bodies.items()
            for path in _patch_paths(body)
            if path.isprintable()
        }

    @property
    def folders(self) -> set[Path]:
        return set(self._bodies)

    def is_patch(self, document: Document) -> bool:
        return (
            bool(self._patches) and self._folders[document.file] / Path(document.file).name in self._patches
        )

    def above(self, folder: Path) -> dict[str, Any]:
        """Return the kustomization in or nearest above a folder; an empty one if there is none."""
        return next((self._bodies[above] for above in (folder, *folder.parents) if above in self._bodies), {})


def _patch_paths(body: dict[str, Any]) -> list[str]:
    entries = fields.items(body, "patches") + fields.items(body, "patchesStrategicMerge")
    paths = [entry if isinstance(entry, str) else fields.text(entry, "path") for entry in entries]
    return [path for path in paths if path]

"""Copies a kustomization and every file that it names into one folder, on which kustomize then runs."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from function.cli import yaml_text
from function.cli.repository import fields, origins, remote
from function.cli.repository.built import Built, Unseen
from function.cli.repository.checkout import Checkout, Text
from function.cli.repository.documents import Document, InputError, loads
from function.cli.repository.kustomize import charts
from function.cli.repository.kustomize.kustomization import (
    FILE_FIELDS,
    PLUGINS,
    RESOURCES,
    Body,
    changed,
    file_in,
    replaced,
    spelled,
)
from function.cli.repository.programs import ProgramError
from function.cli.repository.tools import Tools

MAX_COPIES = 50_000

# Not a List, whose items would go unchecked, nor the generator that runs Helm.
_BUILT_IN = re.compile(r"(?!Helm)\w+(Transformer|Generator)")
_MAY_BE_INLINE = ("patchesStrategicMerge.*", "paths.*")
_ORIGIN = "config.kubernetes.io/origin"
_COPY = re.compile(r"""[^\s'"]*_([0-9]+)_""")


@dataclass(frozen=True)
class Chain:
    """The kustomizations that include this one, and so may patch its objects."""

    folders: tuple[Path, ...] = ()
    # One list for each, outermost first, which grows as its patches are found.
    patches: tuple[list[Text], ...] = ()

    def texts(self) -> list[Text]:
        return [text for level in reversed(self.patches) for text in level]


@dataclass
class _Copy:
    name: str
    chain: Chain
    documents: Callable[[], list[Document]] = list


@dataclass
class Stage:
    """The copies that one run of kustomize gets."""

    tools: Tools
    built: Built = field(default_factory=Built)
    files: dict[str, bytes] = field(default_factory=dict)
    copies: list[_Copy] = field(default_factory=list)
    lacks_base: bool = False

    def kustomization(
        self,
        checkout: Checkout,
        folder: Path,
        text: Text,
        changes: Mapping[str, Any],
        above: Chain,
        given: Sequence[Document] = (),
    ) -> str:
        """Copy a kustomization and all that it names, and return the copy's folder."""
        folder = checkout.real(folder)
        if folder in above.folders:
            raise InputError("includes itself", text.file)
        self.built.used.add(folder)
        chain = Chain((*above.folders, folder), (*above.patches, [text]))
        place = _Place(self, checkout, folder, self.reserve(_Copy(checkout.name(folder), chain)), chain)
        body = spelled(text.mapping())
        for key, value in changes.items():
            body[key] = changed(body.get(key), value)

        first_unseen = len(self.built.unseen)
        for key in RESOURCES:
            first_component = len(self.copies)
            if isinstance(body.get(key), list):
                body[key] = [copy for each in body[key] if (copy := place.resource(each)) is not None]
        objects = [*given, *place.charts(body, text)]
        if objects or not body.get("resources"):
            body["resources"] = [*fields.items(body, "resources"), *map(place.object, objects)]
        settings = {key: value for key, value in body.items() if key not in RESOURCES}
        for key in PLUGINS:
            if isinstance(body.get(key), list):
                body[key] = [place.plugins(each) for each in body[key]]
        body = place.with_files(body)
        if unseen := self.built.unseen[first_unseen:]:
            components = (
                each.chain.patches[-1] for each in self.copies[first_component:] if each.chain is not chain
            )
            of_components = sorted({each.content for patches in components for each in patches})
            inputs = settings, [each.content for each in chain.patches[-1][1:]], of_components
            self.built.unseen[first_unseen:] = [each.given(inputs) for each in unseen]
            body = _forgiving(body, lambda name: self.files[f"{place.to}/{name}"])
        if not above.folders:
            body["buildMetadata"] = ["originAnnotations"]
        self.files[f"{place.to}/kustomization.yaml"] = _yaml(body).encode()
        return place.to

    def reserve(self, copy: _Copy) -> str:
        if len(self.copies) >= MAX_COPIES:
            raise InputError(f"it includes more than the limit of {MAX_COPIES} files")
        self.copies.append(copy)
        return f"_{len(self.copies) - 1}_"

    def run(self, folder: str) -> list[Document]:
        try:
            output = self.tools.sandbox.kustomize(self.files, folder)
        except ProgramError as error:
            raise ProgramError(_COPY.sub(lambda match: self._copy(match).name, error.message)) from None
        return [self._traced(each) for each in loads(output, "its output")]

    def _traced(self, document: Document) -> Document:
        metadata = fields.mapping(document.body, "metadata")
        annotations = fields.mapping(metadata, "annotations")
        copy = self._copy(_COPY.search(str(annotations.pop(_ORIGIN, ""))))
        if not annotations:
            metadata.pop("annotations", None)
        return origins.patched(document, copy.name, copy.documents, copy.chain.texts())

    def _copy(self, match: re.Match[str] | None) -> _Copy:
        return self.copies[int(match[1]) if match and int(match[1]) < len(self.copies) else 0]


@dataclass(frozen=True)
class _Place:
    """One kustomization, while what it names is copied."""

    stage: Stage
    checkout: Checkout
    folder: Path
    to: str
    chain: Chain

    def resource(self, reference: Any) -> Any:
        """Return the name of the copy of a file or a base; None for a remote one that is not fetched."""
        if not isinstance(reference, str):
            return reference
        checkout, path = self.checkout, self.folder / reference
        if remote.is_remote(reference):
            downloader = self.stage.tools.downloader
            if not (base := remote.base_of(reference)):
                if (content := downloader.file(reference)) is not None:
                    return self._store(reference, content)
            elif fetched := downloader.repository(reference, base.url, base.revision):
                return self._base(fetched, fetched.root / base.path)
            self.stage.lacks_base = True
            self.stage.built.unseen.append(remote.not_fetched(reference, "base"))
            return None
        if checkout.is_folder(path):
            return self._base(checkout, path)
        return self._store(*self._content(reference))

    def object(self, document: Document) -> str:
        return self._store(document.file, _yaml(document.body).encode(), lambda: [document])

    def charts(self, body: Body, text: Text) -> Iterator[Document]:
        for built in charts.take_from(
            body, text.file, self.stage.tools, self.checkout, self.folder, self._text
        ):
            self.stage.lacks_base |= bool(built.unseen)
            self.stage.built.add(Built(unseen=built.unseen, used=built.used))
            yield from built.documents

    def plugins(self, reference: Any) -> str:
        """Return the name of a file with the settings of some built-in plug-ins. Refuse any other."""
        reference = str(reference)
        if "\n" in reference or reference.startswith("{"):
            settings = Text(self.chain.patches[-1][0].file, reference).values()
        elif not remote.is_remote(reference) and self.checkout.is_folder(self.folder / reference):
            # Built apart, since a patch could give the settings a path that nobody has checked.
            inner = Stage(self.stage.tools, self.stage.built)
            base = _Place(inner, self.checkout, self.folder, "", self.chain)._base(
                self.checkout, self.folder / reference
            )
            settings = [each.body for each in inner.run(base.removeprefix("../"))]
        else:
            settings = self._text(reference).values()
        copies = []
        for each in (spelled(fields.mapping(each)) for each in settings):
            if each.get("apiVersion") == "builtin" and _BUILT_IN.fullmatch(fields.text(each, "kind")):
                copies.append(_yaml(self.with_files(each)))
                self.chain.patches[-1].append(Text(self.chain.patches[-1][0].file, json.dumps(each)))
            else:
                kind = fields.text(each, "kind")
                plugin = Unseen(f"plugin:{kind}", f"the plug-in {kind} is not run", failed=True)
                self.stage.built.unseen.append(plugin)
        return self._store(reference, "".join(copies).encode())

    def with_files(self, body: Body) -> Body:
        for path in FILE_FIELDS:
            body = replaced(body, path.split("."), partial(self._file, field=path))
        return body

    def _file(self, reference: str, field: str) -> str:
        is_text = "\n" in reference or reference.lstrip().startswith(("{", "["))
        if not reference or (field in _MAY_BE_INLINE and is_text and not remote.is_remote(reference)):
            return reference
        keyed = field.endswith("files.*")
        key, _, name = (
            reference.partition("=") if keyed and "=" in reference else (Path(reference).name, "", reference)
        )
        file, content = self._content(name)
        # A generator's files make ConfigMaps and Secrets, and patch nothing.
        if not keyed:
            self.chain.patches[-1].append(_as_text(file, content))
        return (f"{key}=" if keyed else "") + self._store(file, content)

    def _text(self, reference: str) -> Text:
        return _as_text(*self._content(reference))

    def _content(self, reference: str) -> tuple[str, bytes]:
        """Return a file's name for messages, and its bytes. A remote one that is not fetched is empty."""
        if not remote.is_remote(reference):
            path = self.folder / reference
            self.stage.built.used.add(self.checkout.real(path))
            return self.checkout.name(path), self.checkout.read(path)
        if (content := self.stage.tools.downloader.file(reference)) is None:
            self.stage.lacks_base = True
            self.stage.built.unseen.append(remote.not_fetched(reference, "file"))
        return reference, content or b""

    def _base(self, checkout: Checkout, folder: Path) -> str:
        if not (file := file_in(checkout, folder)):
            raise InputError("is a folder with no kustomization.yaml", checkout.name(folder))
        return "../" + self.stage.kustomization(checkout, folder, checkout.text(file), {}, self.chain)

    def _store(self, name: str, content: bytes, documents: Callable[[], list[Document]] | None = None) -> str:
        copy = self.stage.reserve(
            _Copy(name, self.chain, documents or cache(partial(_written, name, content)))
        )
        self.stage.files[f"{self.to}/{copy}"] = content
        return copy


def _as_text(file: str, content: bytes) -> Text:
    return Text(file, content.decode("utf-8-sig", "replace"))


def _yaml(body: Body) -> str:
    """Not JSON, whose escapes for an emoji kustomize refuses."""
    return yaml_text.dump([body], sort_keys=False)


def _written(name: str, content: bytes) -> list[Document]:
    try:
        return loads(content.decode("utf-8-sig", "replace"), name, only_objects=False)
    except InputError:
        return []


def _forgiving(body: Body, content_of: Callable[[str], bytes]) -> Body:
    """Give every patch a `target`. Without one, kustomize fails if the object is in an unread base."""
    patches = []
    merges = [
        {"path" if _COPY.fullmatch(str(each)) else "patch": each}
        for each in fields.items(body.pop("patchesStrategicMerge", None))
    ]
    for entry in (*merges, *fields.items(body, "patches")):
        if fields.at(entry, "target") or not isinstance(entry, dict):
            patches.append(entry)
            continue
        path = fields.text(entry, "path")
        content = content_of(path) if _COPY.fullmatch(path) else fields.text(entry, "patch").encode()
        for each in _written("", content):
            target = {"kind": each.kind, "name": re.escape(each.name)}
            patches.append({"patch": _yaml(each.body), "target": target})
    return {**body, "patches": patches}

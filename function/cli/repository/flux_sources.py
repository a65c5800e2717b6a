"""The files that a Flux source holds: a repository less what it ignores, or an artifact copied from some."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pathspec import GitIgnoreSpec

from function.cli.repository import fields
from function.cli.repository.built import Built, Unseen
from function.cli.repository.checkout import Checkout, fixed_part
from function.cli.repository.surroundings import RepoFolder, Surroundings, Top
from function.cli.repository.units import Manifest

# `flux bootstrap` gives this name to the repository that it is run on.
_OWN = "flux-system"
# What Flux leaves out of a source that has no `ignore` of its own, as far as it could be a manifest.
_IGNORED = (
    ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\n.drone.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml"
)


def build(
    asker: Manifest,
    reference: Any,
    path: str,
    around: Surroundings,
    how: Callable[[Checkout, Path], Built],
    unread: Callable[[Unseen], Unseen],
) -> Built:
    """Build a folder of a source. `how` is given the source's top, and `unread` is as for `around.build`."""
    found = find(reference, asker, around)
    if found and found.kind == "ArtifactGenerator":
        return _from_artifact(found, fields.text(reference, "name"), around, how)
    source = _source(reference, found, path)
    if not found and source.relative == "." and fields.text(reference, "name") != _OWN:
        address = f"{fields.text(reference, 'kind')}/{fields.text(reference, 'name')}"
        return Built(unseen=[unread(Unseen(address, "a source that is not among these manifests"))])
    selection = [found and found.document.get("spec", key) for key in ("ignore", "sparseCheckout", "include")]
    return around.build(
        source,
        lambda top: how(_as_fetched(top, found), top.folder),
        lambda each: unread(each.given(selection)),
    )


def _source(reference: Any, found: Manifest | None, path: str) -> RepoFolder:
    if not found:
        return RepoFolder("", "", path)
    url, is_own = fields.text(found.document.body, "spec", "url"), fields.text(reference, "name") == _OWN
    # The tags of an artifact that is pushed from this repository are not Git's.
    return RepoFolder(url, "" if is_own and found.kind != "GitRepository" else revision(found), path, is_own)


def _from_artifact(
    generator: Manifest, name: str, around: Surroundings, how: Callable[[Checkout, Path], Built]
) -> Built:
    spec = fields.mapping(generator.document.body, "spec")
    aliases = {fields.text(each, "alias"): each for each in fields.items(spec, "sources")}
    artifact = next(each for each in fields.items(spec, "artifacts") if fields.text(each, "name") == name)
    copy = Checkout(Path(tempfile.mkdtemp(dir=around.tools.scratch)), f"{name}:")
    originals: dict[Path, Path] = {}
    names: dict[Path, str] = {}
    for step in fields.items(artifact, "copy"):
        alias, _, pattern = fields.text(step, "from").removeprefix("@").partition("/")
        found = find(aliases.get(alias), generator, around)
        source = _source(aliases.get(alias), found, "")
        top = around.top_of(source)
        if not top or fields.text(step, "strategy") == "Extract":
            unseen = Unseen(
                source.url or f"ExternalArtifact/{name}", "an artifact's source", fetchable=not top
            )
            return Built(unseen=[unseen.given(artifact, source)])
        checkout = _as_fetched(top, found)
        for file, relative in _copied(checkout, top.folder, pattern, step):
            to, content = copy.real(copy.root / relative), checkout.read(file)
            if to.is_file() and fields.text(step, "strategy") == "Merge":
                content = json.dumps(
                    fields.merged(copy.text(to).mapping(), checkout.text(file).mapping())
                ).encode()
            try:
                to.parent.mkdir(parents=True, exist_ok=True)
                to.write_bytes(content)
            except OSError as error:
                raise generator.document.error(f"cannot copy to {relative}: {error.strerror}") from None
            originals |= {to: checkout.real(file), to.parent: checkout.real(file.parent)}
            names |= {to: checkout.name(file), to.parent: checkout.name(file.parent)}
    built = how(replace(copy, names=names), copy.root)
    built.used = {originals.get(path, path) for path in built.used}
    return built


def _copied(checkout: Checkout, top: Path, pattern: str, step: Any) -> Iterator[tuple[Path, Path]]:
    """Yield each file that one step copies, with its path in the artifact. It works much like `cp -r`."""
    to = fields.text(step, "to").removeprefix("@artifact/")
    excluded = _rules(map(str, fields.items(step, "exclude")))
    fixed = top / fixed_part(pattern)
    is_glob = fixed != top / pattern
    base = fixed if pattern.endswith("/**") else top if is_glob else fixed.parent
    for match in checkout.matching(top, pattern):
        is_folder = checkout.is_folder(match)
        for file in ([] if pattern.endswith("**") else checkout.files(match)) if is_folder else [match]:
            if not any(excluded.match_file(file.relative_to(start)) for start in (top, fixed)):
                renamed = not is_glob and not is_folder and to and not to.endswith("/")
                yield file, Path(to) if renamed else Path(to) / file.relative_to(base)


def find(reference: Any, asker: Manifest, around: Surroundings) -> Manifest | None:
    kind, name, namespace = (fields.text(reference, key) for key in ("kind", "name", "namespace"))
    return around.find(kind, name, namespace, asker)


def revision(source: Manifest) -> str:
    ref = fields.mapping(source.document.body, "spec", "ref")
    chosen = next((ref[key] for key in ("commit", "name", "semver", "tag", "branch") if ref.get(key)), "")
    return str(chosen).removeprefix("refs/heads/")


def _as_fetched(top: Top, source: Manifest | None) -> Checkout:
    """Return a repository without what Flux leaves out: links, and what is ignored or not checked out."""
    spec = fields.mapping(source.document.body, "spec") if source else {}
    sparse = [top.folder / str(each).lstrip("/") for each in fields.items(spec, "sparseCheckout")]

    @cache
    def rules(folder: Path) -> GitIgnoreSpec:
        file = folder / ".sourceignore"
        lines = top.checkout.text(file).content.splitlines() if top.checkout.is_file(file) else []
        if folder != top.folder:
            return _rules(lines)
        own = spec.get("ignore")
        return _rules([*lines, *own.splitlines()] if isinstance(own, str) else [*_IGNORED.split(), *lines])

    @cache
    def lacks(written: Path) -> bool:
        path = Path(os.path.normpath(written))
        if os.path.realpath(path) != str(path) or (sparse and not any(map(path.is_relative_to, sparse))):
            return True
        folders = (folder for folder in path.parents if folder.is_relative_to(top.folder))
        verdicts = (rules(folder).check_file(path.relative_to(folder)).include for folder in folders)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    return replace(top.checkout, lacks=lacks)


def _rules(lines: Iterable[str]) -> GitIgnoreSpec:
    """Like Git, pass over a line that is no pattern."""
    rules = GitIgnoreSpec.from_lines([])
    for line in lines:
        with suppress(ValueError, re.error):
            rules += GitIgnoreSpec.from_lines([line])
    return rules

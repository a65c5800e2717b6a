"""What an Application or a Flux object refers to: other objects, and repositories, among them this one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from function.cli.repository import fields, git, remote
from function.cli.repository.built import Built, Unseen
from function.cli.repository.checkout import Checkout
from function.cli.repository.documents import InputError
from function.cli.repository.secret_makers import secrets_of
from function.cli.repository.tools import Tools
from function.cli.repository.units import Manifest, Route, nearest

_MAIN_LINES = ("", "HEAD", "main", "master")
_PINNED = re.compile(r"[0-9a-f]{7,64}|(.*[-/])?v?[0-9]+\.[0-9x*].*|[<>=~^*].*|refs/tags/.*")


class Top(NamedTuple):
    """A folder from which a source's path may count."""

    checkout: Checkout
    folder: Path


class RepoFolder(NamedTuple):
    """A folder of a repository, as an engine is told of it. Without a URL, it is taken to be this one."""

    url: str
    revision: str
    path: str
    # Treat it as the repository being read, whatever its URL.
    is_own: bool = False

    @property
    def address(self) -> str:
        return f"{self.url}//{self.relative}".removesuffix("//.") if self.url else self.relative

    @property
    def relative(self) -> str:
        return str(Path(self.path.lstrip("/")))


@dataclass
class Surroundings:
    """Looks objects up in the previous pass over the tree, since any unit may build what another needs."""

    tools: Tools
    tops: Sequence[Top]
    _objects: dict[tuple[str, str], list[Manifest]] = field(default_factory=dict)
    _answers: list[tuple[tuple[str, str, str, Route], Any]] = field(default_factory=list)
    # Each repository that the tree names, and whether one of the folders named in it is here.
    _seen: dict[str, bool] = field(default_factory=dict)
    _known: dict[str, bool] = field(default_factory=dict)
    # The URLs that the last reading took for this repository's.
    own_urls: frozenset[str] = frozenset()
    _taken_for_own: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        histories = {top.checkout.history for top in self.tops if top.checkout.history}
        self._remotes = {_canonical(url) for history in histories for url in git.remotes(history)}

    def find(self, kind: str, name: str, namespace: str, asker: Manifest) -> Manifest | None:
        question = kind, name, namespace or asker.namespace, asker.route
        found = self._answer(*question)
        self._answers.append((question, found and found.document.body))
        return found

    def learn(self, manifests: Iterable[Manifest]) -> bool:
        """Take in a reading of the tree. Return True if no look-up would now get another answer."""
        self._objects = defaultdict(list)
        for manifest in manifests:
            self._objects[manifest.kind, manifest.name].append(manifest)
            for secret in secrets_of(manifest.document) if manifest.kind != "Secret" else ():
                self._objects["Secret", secret].append(manifest)
            if manifest.kind == "ArtifactGenerator":
                for artifact in fields.items(manifest.document.body, "spec", "artifacts"):
                    self._objects["ExternalArtifact", fields.text(artifact, "name")].append(manifest)
        self.own_urls, self._taken_for_own = frozenset(self._taken_for_own), set()
        answers, self._answers = self._answers, []
        known, self._known = self._known, dict(self._seen)
        return known == self._known and all(
            ((found := self._answer(*question)) and found.document.body) == body for question, body in answers
        )

    def build(
        self, source: RepoFolder, how: Callable[[Top], Built], unread: Callable[[Unseen], Unseen]
    ) -> Built:
        """Build a source from the top of its repository. `unread` adds what else decides an unseen one."""
        missing = Unseen(source.address, "a folder that is not here").given(source.revision)
        if not (top := self.top_of(source)):
            unseen = remote.not_fetched(source.address, "folder").given(source.revision)
            return Built(unseen=[unread(unseen if source.url else missing)])
        if not top.checkout.is_folder(top.folder / source.relative):
            if _canonical(source.url) in self._remotes and source.revision in _MAIN_LINES:
                raise InputError("no such folder", top.checkout.name(top.folder / source.relative))
            return Built(unseen=[unread(missing)])
        built = how(top)
        if top in self.tops and source.revision not in _MAIN_LINES:
            branch = Unseen(source.address, "another branch, read as if it were this one", listed=False)
            built.unseen.append(branch.given(source.revision))
        return built

    def top_of(self, source: RepoFolder) -> Top | None:
        """Return where a source's repository is; None for another one that is not fetched."""
        if top := self._own(source):
            history = top.checkout.history
            if not _PINNED.fullmatch(source.revision):
                return top
            if history and (commit := git.commit_of(history, source.revision)):
                pinned = Checkout.of_commit(history, commit, source.revision, self.tools.scratch)
                return Top(pinned, pinned.root / top.checkout.address(top.folder))
        fetched = (
            self.tools.downloader.repository(source.address, source.url, source.revision)
            if source.url
            else None
        )
        return Top(fetched, fetched.root) if fetched else None

    def _own(self, source: RepoFolder) -> Top | None:
        """Recognise this repository by its Git remotes. In a fork none matches, so go by its folders."""
        url, whole = _canonical(source.url), source.relative == "."
        having = (top for top in self.tops if _has(top, source.relative))
        top = None if whole else next(having, None)
        self._seen[url] = self._seen.get(url, False) or top is not None
        if not url or source.is_own or url in self._remotes:
            own = True
        elif self._remotes & self._known.keys():
            own = False
        else:
            own = self._seen[url] or (whole and self._known.keys() - {""} == {url})
        self._taken_for_own |= {url} if own and url else set()
        return top or next(iter(self.tops), None) if own else None

    def _answer(self, kind: str, name: str, namespace: str, route: Route) -> Manifest | None:
        return nearest(self._objects.get((kind, name), ()), route, namespace)


def _has(top: Top, path: str) -> bool:
    return not top.checkout.leaves(top.folder / path) and top.checkout.is_folder(top.folder / path)


def _canonical(url: str) -> str:
    """Return the same for the HTTPS and the SSH address of a repository."""
    bare = re.sub(r"^(\w+://)?([^@/]+@)?", "", url.lower().rstrip("/").removesuffix(".git"))
    return re.sub(r":([0-9]+/)?", "/", bare, count=1)

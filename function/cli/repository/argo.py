"""What Argo CD makes of an Application: a chart, a kustomization or a plain folder for each source."""

import re
from collections.abc import Iterator
from fnmatch import translate
from pathlib import Path
from string import Template
from typing import Any

from function.cli.repository import fields, helm, kustomize, plain, remote
from function.cli.repository.built import Built, Unseen
from function.cli.repository.checkout import Checkout, Text
from function.cli.repository.surroundings import RepoFolder, Surroundings, Top
from function.cli.repository.units import Manifest

_IN_CLUSTER = ("", "in-cluster", "kubernetes.default.svc")
_KUSTOMIZE_FIELDS = (
    *("namePrefix", "nameSuffix", "namespace", "commonAnnotations", "commonLabels", "patches", "components"),
)
_GLOB = re.compile(r"\{[^{}]*\}|\[[^]]+\]|\*+|.", re.DOTALL)
_SKIP = b"+argocd:skip-file-rendering"


def destination(application: Manifest) -> str:
    """Return the name of the cluster that an Application syncs to; nothing for Argo CD's own."""
    written = fields.mapping(application.document.body, "spec", "destination")
    name = fields.text(written, "name") or fields.text(written, "server").rpartition("://")[2].rstrip("/")
    return "" if name.removesuffix(":443").removesuffix(".cluster.local") in _IN_CLUSTER else name


def sources_of(spec: Any) -> list[dict[str, Any]]:
    dry = fields.at(spec, "sourceHydrator", "drySource")
    return [
        each
        for each in fields.items(spec, "sources") or [fields.at(spec, "source") or dry]
        if isinstance(each, dict)
    ]


def build(application: Manifest, around: Surroundings) -> Built:
    built = Built()
    sources = sources_of(application.document.get("spec"))
    for source in sources:
        built.add(_Reader(application, around, source).build())
    if len(sources) > 1:
        # Where two sources have the same object, the later one wins.
        unique = {(each.group_kind, each.namespace, each.name or id(each)): each for each in built.documents}
        built.documents = list(unique.values())
    return built


def _source(written: Any) -> RepoFolder:
    revision = str(fields.at(written, "targetRevision") or "")
    return RepoFolder(fields.text(written, "repoURL"), revision, fields.text(written, "path"))


class _Reader:
    """Reads one source of an Application."""

    def __init__(self, application: Manifest, around: Surroundings, written: dict[str, Any]) -> None:
        self._application, self._around, self._written = application, around, written
        self._source = _source(written)
        self._values = Built()

    def build(self) -> Built:
        source = self._source
        if name := fields.text(self._written, "chart"):
            built = helm.build_remote(
                self._around.tools, source.url, name, source.revision, self._release(None)
            )
        elif source.path or "ref" not in self._written:
            built = self._around.build(source, self._folder, self._unread)
        else:
            return Built()
        built.add(self._values)
        return built

    def _unread(self, unseen: Unseen) -> Unseen:
        return helm.unrendered(unseen.given(self._written), self._release(None))

    def _folder(self, top: Top) -> Built:
        checkout, folder = top.checkout, top.folder / self._source.relative
        for name in (".argocd-source.yaml", f".argocd-source-{self._application.name}.yaml"):
            if checkout.is_file(folder / name):
                self._written = fields.merged(self._written, checkout.text(folder / name).mapping())
        if "plugin" in self._written:
            return self._not_run(checkout, folder, "an Argo CD plug-in")
        settings = {key: fields.mapping(self._written, key) for key in ("helm", "kustomize", "directory")}
        # Argo CD drops a section that has only empty values, such as `recurse: false`.
        chosen = next((key for key, values in settings.items() if any(values.values())), "")
        if chosen in ("kustomize", "") and kustomize.file_in(checkout, folder):
            changes = {
                key: value
                for key, value in settings["kustomize"].items()
                if key in _KUSTOMIZE_FIELDS and value
            }
            if settings["kustomize"].get("ignoreMissingComponents"):
                changes["components"] = kustomize.existing(checkout, folder, changes.get("components"))
            return kustomize.build(self._around.tools, checkout, folder, changes)
        if chosen in ("helm", "") and checkout.is_file(folder / helm.CHART):
            return helm.build(self._around.tools, checkout, folder, self._release(top))
        built = Built()
        for path in self._files(checkout, folder):
            if path.suffix == ".jsonnet":
                built.add(self._not_run(checkout, folder, "Jsonnet"))
            elif path.suffix in plain.SUFFIXES:
                read = plain.read(checkout, path)
                built.add(Built(used=read.used) if read.documents and _SKIP in checkout.read(path) else read)
        return built

    def _files(self, checkout: Checkout, folder: Path) -> Iterator[Path]:
        settings = fields.mapping(self._written, "directory")
        include, exclude = fields.text(settings, "include"), fields.text(settings, "exclude")
        for inner, folders, names in checkout.walk(folder):
            # Argo CD reads a linked file, but enters no linked folder.
            folders[:] = [
                name for name in folders if settings.get("recurse") and not (inner / name).is_symlink()
            ]
            for path in (inner / name for name in names):
                relative = str(path.relative_to(folder))
                if _globbed(relative, include or "*") and not _globbed(relative, exclude):
                    yield path

    def _not_run(self, checkout: Checkout, folder: Path, what: str) -> Built:
        files = [
            path for path in checkout.files(folder) if not checkout.leaves(path) and checkout.is_file(path)
        ]
        files += (
            filter(checkout.is_file, checkout.matching(checkout.root, "**/*.libsonnet"))
            if what == "Jsonnet"
            else ()
        )
        contents = [(checkout.address(path), checkout.read(path)) for path in files]
        unseen = Unseen(checkout.address(folder), f"it is built by {what}, which is not run")
        return Built(unseen=[unseen.given(self._written, contents)])

    def _release(self, top: Top | None) -> helm.Release:
        settings, application = fields.mapping(self._written, "helm"), self._application
        namespace = fields.text(settings, "namespace") or fields.text(
            application.document.body, "spec", "destination", "namespace"
        )
        name = fields.text(settings, "releaseName") or application.name
        release = helm.Release(name, namespace, application.document.file, application.document.line)
        release.api_versions = list(map(str, fields.items(settings, "apiVersions")))
        release.ignore_missing = bool(settings.get("ignoreMissingValueFiles"))
        for reference in map(str, fields.items(settings, "valueFiles")):
            release.values += self._value_files(self._expanded(reference), top, release)
        if settings.get("valuesObject"):
            release.add_values(settings["valuesObject"])
        elif inline := fields.text(settings, "values"):
            release.values.append(Text(release.file, inline, release.line))
        for each in fields.items(settings, "parameters"):
            option = "--set-string" if fields.at(each, "forceString") else "--set"
            release.set(option, fields.text(each, "name"), self._expanded(fields.text(each, "value")))
        for each in fields.items(settings, "fileParameters"):
            for text in self._value_files(fields.text(each, "path"), top, release):
                release.set("--set-literal", fields.text(each, "name"), text.content)
        return release

    def _expanded(self, text: str) -> str:
        """Fill in Argo CD's build variables, as far as the Application gives them."""
        values = {
            "ARGOCD_APP_NAME": self._application.name,
            "ARGOCD_APP_NAMESPACE": self._application.document.get("spec", "destination", "namespace"),
            "ARGOCD_APP_PROJECT_NAME": self._application.document.get("spec", "project"),
            "ARGOCD_APP_SOURCE_PATH": self._source.path,
            "ARGOCD_APP_SOURCE_REPO_URL": self._source.url,
            "ARGOCD_APP_SOURCE_TARGET_REVISION": self._source.revision,
        }
        return Template(text).safe_substitute({name: value or "" for name, value in values.items()})

    def _value_files(self, reference: str, top: Top | None, release: helm.Release) -> list[Text]:
        """Return the files that a reference names. It may be in another source, a URL or a glob."""
        if remote.is_remote(reference):
            if (content := self._around.tools.downloader.file(reference)) is not None:
                return [Text(reference, content.decode(errors="replace"))]
            return self._lacking(remote.not_fetched(reference, "file"), release)
        path = reference.lstrip("/") if reference.startswith("/") else f"{self._source.relative}/{reference}"
        if reference.startswith("$"):
            name, _, path = reference[1:].partition("/")
            named = (
                each for each in sources_of(self._application.document.get("spec")) if each.get("ref") == name
            )
            source = _source(next(named, None))._replace(path=str(Path(path).parent))
            if not (top := self._around.top_of(source)):
                unseen = remote.not_fetched(source.address, "file").given(path, source.revision)
                return self._lacking(unseen, release)
        if not top:
            # It is inside the chart, which is fetched or unseen as a whole.
            release.inner_values.append(reference)
            return []
        paths = top.checkout.matching(top.folder, path) if "*" in path else [top.folder / path]
        if release.ignore_missing:
            paths = list(filter(top.checkout.is_file, paths))
        self._values.used.update(map(top.checkout.real, paths))
        return list(map(top.checkout.text, paths))

    def _lacking(self, unseen: Unseen, release: helm.Release) -> list[Text]:
        release.incomplete = True
        self._values.unseen.append(unseen)
        return []


def _globbed(path: str, pattern: str) -> bool:
    """Argo CD's `*` crosses folders, and `{a,b}` is either."""

    def translated(token: re.Match[str]) -> str:
        if token[0].startswith("{") and token[0] != "{":
            return f"(?:{'|'.join(_GLOB.sub(translated, each) for each in token[0][1:-1].split(','))})"
        return translate(token[0]).removesuffix(r"\Z").removesuffix(r"\z")

    return bool(re.fullmatch(_GLOB.sub(translated, pattern), path))

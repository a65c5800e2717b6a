"""Renders a chart with the real Helm, from a copy that holds nothing from outside the repository."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from function.api import names
from function.cli.repository import fields, origins, remote
from function.cli.repository.built import Built, Unseen, shows_claims
from function.cli.repository.checkout import Checkout, Text
from function.cli.repository.documents import Document, InputError, helm_source, loads
from function.cli.repository.programs import ProgramError
from function.cli.repository.tools import Tools
from function.kinds.registry import CLAIM_KINDS

CHART = "Chart.yaml"
MAX_CHART_BYTES = 100 * 1024 * 1024
MAX_NESTING = 10

_LIVE = re.compile(rb"\{\{[^}]*(\blookup |\.Release\.(IsInstall|IsUpgrade|Revision))")
_OPTIONS = (
    "--include-crds",
    # A schema can refer to a URL or to any file, and Helm would read it.
    "--skip-schema-validation",
    # A chart may ask whether the cluster has Holdfast.
    f"--api-versions={names.API_VERSION}",
    *(f"--api-versions={names.API_VERSION}/{kind}" for kind in CLAIM_KINDS),
)


@dataclass
class Release:
    """How a chart is installed. Later values win, and `settings` win over all of them."""

    name: str
    namespace: str
    # Where it is declared, for the objects whose template nobody here can edit.
    file: str
    line: int = 1
    values: list[Text] = field(default_factory=list)
    # Files of a remote chart that are given as values, before the others.
    inner_values: list[str] = field(default_factory=list)
    ignore_missing: bool = False
    # What the cluster is said to serve, besides claims.
    api_versions: list[str] = field(default_factory=list)
    # Helm itself installs it, so its templates can ask the cluster and tell an upgrade.
    is_live: bool = False
    # Each is an option like `--set`, and a `path=value`.
    settings: list[tuple[str, str]] = field(default_factory=list)
    # Flux's `valuesFiles` take the place of the chart's own values.yaml.
    defaults: bool = True
    # Some values are missing, which may be why a template fails.
    incomplete: bool = False

    def add_values(self, values: Any) -> None:
        if values:
            self.values.append(Text(self.file, json.dumps(values, ensure_ascii=False), self.line))

    def set(self, option: str, path: str, value: str) -> None:
        if option != "--set-literal" and not (value.startswith("{") and value.endswith("}")):
            # Helm would start the next setting at a comma.
            value = re.sub(r"(?<!\\),", r"\\,", value)
        self.settings.append((option, f"{path}={value}"))

    def inputs(self) -> list[Any]:
        """Return what decides the result. A comment or the order of keys does not."""
        return [
            self.name,
            self.namespace,
            self.inner_values,
            [_parsed(each) for each in self.values],
            self.settings,
        ]


def build_remote(tools: Tools, repository: str, name: str, version: str, release: Release) -> Built:
    if fetched := tools.downloader.chart(repository, name, version):
        return build(tools, *fetched, release)
    unseen = remote.not_fetched(remote.chart_address(repository, name), "chart", version)
    return Built(unseen=[unrendered(unseen.given(version), release)])


def unrendered(chart: Unseen, release: Release) -> Unseen:
    """Report a chart that was not fetched. Its values are searched for claims: many charts take objects."""
    inputs = release.inputs()
    return replace(chart.given(inputs), has_claims=shows_claims(inputs))


def build(tools: Tools, checkout: Checkout, folder: Path, release: Release) -> Built:
    copy = _Copy(tools, release)
    address = checkout.address(folder)
    try:
        copy.chart(checkout, folder, "chart", 0)
        paths = [folder / name for name in release.inner_values]
        inner = [
            checkout.text(path) for path in paths if checkout.is_file(path) or not release.ignore_missing
        ]
        release = replace(release, values=[*inner, *release.values], inner_values=[])
        copy.built.documents = _render(tools, copy, release)
        asking = [
            each
            for each in copy.files.values()
            if release.is_live and _LIVE.search(each) and shows_claims(each)
        ]
        if asking:
            unseen = Unseen(address, "a chart whose claims depend on what is in the cluster already")
            copy.built.unseen.append(unseen.given(asking))
    except InputError as error:
        # Without a dependency or a value, nobody can tell whether the chart itself is at fault.
        ran = isinstance(error, ProgramError)
        excused = ran and (release.incomplete or copy.built.unseen)
        unseen = Unseen(
            address,
            f"{checkout.name(folder)}: {error.message}",
            failed=not excused,
            may_lack_values=ran,
            has_claims=shows_claims(copy.files, release.inputs()),
        )
        copy.built.unseen.append(unseen.given(sorted(copy.files.items()), release.inputs()))
    return copy.built


class _Copy:
    """The files that Helm gets: a chart, and its dependencies in place."""

    def __init__(self, tools: Tools, release: Release) -> None:
        self._tools, self._release = tools, release
        self._size = 0
        self.built = Built()
        self.files: dict[str, bytes] = {}
        # Each copy's name for messages.
        self.names: dict[str, str] = {}

    def chart(self, checkout: Checkout, folder: Path, to: str, depth: int) -> None:
        self.built.used.add(checkout.real(folder))
        if depth > MAX_NESTING:
            raise InputError(f"dependencies are nested deeper than the limit of {MAX_NESTING}")
        for path in checkout.files(folder):
            copied = f"{to}/{path.relative_to(folder)}"
            self.files[copied], self.names[copied] = checkout.read(path), checkout.name(path)
            self._size += len(self.files[copied])
            if self._size > MAX_CHART_BYTES:
                raise InputError(f"the chart is larger than the limit of {MAX_CHART_BYTES >> 20} MiB")
        listing = folder / "requirements.yaml"
        declared = checkout.text(listing if checkout.is_file(listing) else folder / CHART).mapping()
        for dependency in fields.items(declared, "dependencies"):
            self._dependency(checkout, folder, to, dependency, depth)

    def _dependency(self, checkout: Checkout, folder: Path, parent: str, entry: Any, depth: int) -> None:
        name, repository = fields.text(entry, "name"), fields.text(entry, "repository")
        version = str(fields.at(entry, "version") or "")
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise InputError(f"{name!r} is not the name of a chart")
        to = f"{parent}/charts/{name}"
        vendored = re.compile(rf"{re.escape(to)}(/{CHART}|-v?[0-9][^/]*\.tgz)")
        if not repository or any(map(vendored.fullmatch, self.files)):
            return
        if repository.startswith("file://"):
            self.chart(checkout, folder / repository.removeprefix("file://"), to, depth + 1)
        elif fetched := self._tools.downloader.chart(repository, name, version):
            self.chart(*fetched, to, depth + 1)
        else:
            # An empty chart stands in, so that the parent's own templates are still rendered.
            self.files[f"{to}/{CHART}"] = json.dumps(
                {"apiVersion": "v2", "name": name, "version": "0.0.0"}
            ).encode()
            own = Text("", self.files.get(f"{parent}/values.yaml", b"").decode(errors="replace"))
            release = replace(self._release, values=[own, *self._release.values])
            if not depth:
                keys = (fields.text(entry, "alias") or name, "global", "tags")
                release.values = [_only(each, keys) for each in release.values]
                release.settings = [each for each in release.settings if each[1].startswith(keys)]
            unseen = remote.not_fetched(remote.chart_address(repository, name), "chart", version)
            self.built.unseen.append(unrendered(unseen.given(entry), release))


def _render(tools: Tools, copy: _Copy, release: Release) -> list[Document]:
    files = dict(copy.files)
    arguments = [*_OPTIONS, f"--namespace={release.namespace or 'default'}"]
    for number, values in enumerate(release.values):
        files[f"values-{number}"] = values.content.encode(errors="replace")
        arguments.append(f"--values=values-{number}")
    arguments += [f"--api-versions={each}" for each in release.api_versions]
    arguments += [f"{option}={setting}" for option, setting in release.settings]
    if not release.defaults:
        files.pop("chart/values.yaml", None)
    output = tools.sandbox.helm(files, [*arguments, "--", release.name, "./chart"])

    def text(copied: str) -> Text:
        if copied not in copy.names:
            return Text(release.file, "", release.line)
        return Text(copy.names[copied], copy.files[copied].decode(errors="replace"))

    lines, layers = output.splitlines(), [text("chart/values.yaml"), *release.values]
    return [
        origins.templated(each, text(f"chart/{helm_source(each, lines).partition('/')[2]}"), layers)
        for each in loads(output, "its output", only_objects=False)
    ]


def _parsed(values: Text) -> Any:
    try:
        return values.values()
    except InputError:
        return values.content


def _only(values: Text, keys: Sequence[str]) -> Text:
    parsed = _parsed(values)
    if isinstance(parsed, str):
        return values
    return Text(values.file, json.dumps([fields.at(each, key) for each in parsed for key in keys]))

"""The Applications that an ApplicationSet generates.

Lists and Git generators can be read from the repository. Others ask a cluster or a forge: their values are
guessed from the files that the template would name, and changing such a generator touches something unseen.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import islice, product
from pathlib import Path
from typing import Any

from function.cli.repository import argo, fields
from function.cli.repository.built import Built, Unseen
from function.cli.repository.checkout import fixed_part
from function.cli.repository.documents import InputError
from function.cli.repository.surroundings import RepoFolder, Surroundings, Top
from function.cli.repository.units import Manifest

MAX_APPLICATIONS = 10_000

_EXPRESSION = re.compile(r"\{\{-?\s*(.*?)\s*-?\}\}", re.DOTALL)
_INDEX = re.compile(r"index (\S+) \"?([^\s\"]+)\"?")
_FUNCTIONS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    "toString": str,
    "normalize": lambda text: re.sub(r"[^a-z0-9.-]", "-", text.lower()).strip("-."),
}

# By dotted name, as both of Argo CD's template languages spell them, less the leading dot.
Parameters = dict[str, str]


def build(manifest: Manifest, around: Surroundings) -> Built:
    spec = fields.mapping(manifest.document.body, "spec")
    generators = _Generators(manifest, around)
    built = generators.built
    for generator in fields.items(spec, "generators"):
        own = [fields.mapping(each, "template") for each in fields.mapping(generator).values()]
        template = fields.merged(fields.mapping(spec, "template"), next(filter(None, own), {}))
        for known in generators.parameters(generator):
            partial = _filled(template, known)
            deciding = [fields.at(partial, "metadata", "name"), partial.get("spec")]
            if _EXPRESSION.search(json.dumps(deciding)) or "templatePatch" in spec:
                reason = "its template is not wholly understood"
                generators.unknown(reason, deciding, known, spec.get("templatePatch"))
            for guessed in _guesses(partial, around):
                body = _finished(_filled(partial, guessed), "-".join(filter(None, guessed.values())))
                built.documents.append(replace(manifest.document, body=body))
            if len(built.documents) > MAX_APPLICATIONS:
                raise InputError(f"it generates more than the limit of {MAX_APPLICATIONS} Applications")
    return built


class _Generators:
    def __init__(self, manifest: Manifest, around: Surroundings) -> None:
        self._manifest, self._around = manifest, around
        self.built = Built()

    def unknown(self, reason: str, *inputs: object) -> None:
        self.built.unseen.append(Unseen(f"ApplicationSet/{self._manifest.name}", reason).given(inputs))

    def parameters(self, generator: Any) -> Iterator[Parameters]:
        kind = next((key for key in fields.mapping(generator) if key != "selector"), "")
        settings = fields.mapping(generator, kind)
        selector = fields.mapping(generator, "selector")
        unknowns = len(self.built.unseen)
        for found in self._generated(kind, settings):
            found |= _flat(_filled(fields.mapping(settings, "values"), found), "values")
            if len(self.built.unseen) > unknowns:
                # It may select by parameters that only Argo CD has.
                self.built.unseen[-1] = self.built.unseen[-1].given(selector)
                yield found
            elif _selects(selector, found):
                yield found

    def _generated(self, kind: str, settings: dict[str, Any]) -> Iterator[Parameters]:
        inner = fields.items(settings, "generators")
        if kind == "list" and "elementsYaml" not in settings:
            yield from map(_flat, fields.items(settings, "elements"))
        elif kind == "git":
            yield from self._from_git(settings)
        elif kind == "matrix" and len(inner) == 2:
            for first in self.parameters(inner[0]):
                yield from (second | first for second in self.parameters(_filled(inner[1], first)))
        elif kind == "merge" and inner:
            keys = list(map(str, fields.items(settings, "mergeKeys")))
            others = [each for generator in inner[1:] for each in self.parameters(generator)]
            for base in self.parameters(inner[0]):
                for other in others:
                    base |= other if all(other.get(key) == base.get(key) for key in keys) else {}
                yield base
        else:
            self.unknown(f"only Argo CD knows what its {kind} generator yields", settings)
            yield {}

    def _from_git(self, settings: dict[str, Any]) -> Iterator[Parameters]:
        files = "files" in settings
        entries = fields.items(settings, "files" if files else "directories")
        found: dict[bool, dict[Path, Any]] = {False: {}, True: {}}
        for entry in entries:
            pattern = _EXPRESSION.sub("*", fields.text(entry, "path"))
            fixed = str(fixed_part(str(Path(pattern).parent)))
            source = RepoFolder(fields.text(settings, "repoURL"), fields.text(settings, "revision"), fixed)
            if not (top := self._around.top_of(source)):
                self.unknown(f"its generator reads {source.url}", settings)
                return
            for path in _files(top, pattern) if files else top.checkout.matching(top.folder, pattern):
                if top.checkout.leaves(path) or top.checkout.is_folder(path) == files:
                    continue
                relative = path.relative_to(top.folder)
                contents = top.checkout.text(path).values()[:1] if files else [{}]
                self.built.used |= {top.checkout.real(path)} if files else set()
                found[fields.at(entry, "exclude") is True][relative] = contents[0] if contents else {}
        prefix = fields.text(settings, "pathParamPrefix")
        for relative, content in found[False].items():
            if relative not in found[True]:
                for each in content if isinstance(content, list) else [content]:
                    yield _flat(each) | _of_path(relative, f"{prefix}.path".lstrip("."), is_file=files)


def _selects(selector: dict[str, Any], parameters: Parameters) -> bool:
    for each in fields.items(selector, "matchExpressions"):
        value, operator = parameters.get(fields.text(each, "key")), fields.text(each, "operator")
        has = value in fields.items(each, "values") if operator.endswith("In") else value is not None
        if has == ("Not" in operator):
            return False
    return all(parameters.get(key) == value for key, value in fields.mapping(selector, "matchLabels").items())


def _of_path(path: Path, name: str, *, is_file: bool) -> Parameters:
    folder = path.parent if is_file else path
    found = {name: str(folder), f"{name}.path": str(folder)}
    for key, value in (("basename", folder.name), ("filename", path.name)):
        found |= {f"{name}.{key}": value, f"{name}.{key}Normalized": _FUNCTIONS["normalize"](value)}
    for number, part in enumerate(folder.parts):
        found |= {f"{name}[{number}]": part, f"{name}.segments.{number}": part}
    return found


def _files(top: Top, pattern: str) -> list[Path]:
    """Argo CD asks `git ls-files`, in whose patterns `*` crosses folders."""
    below = top.checkout.matching(top.folder, f"{fixed_part(str(Path(pattern).parent))}/**")
    return [
        path for path in below if fnmatchcase(str(path.relative_to(top.folder)), os.path.normpath(pattern))
    ]


def _flat(value: Any, name: str = "") -> Parameters:
    if not isinstance(value, dict | list):
        return {name: value if isinstance(value, str) else json.dumps(value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        key: text for step, item in items for key, text in _flat(item, f"{name}.{step}".lstrip(".")).items()
    }


def _value(expression: str, parameters: Parameters) -> str | None:
    if expression in parameters:
        return parameters[expression]
    name, *functions = (each.strip() for each in expression.split("|"))
    value = parameters.get(_INDEX.sub(r"\1.\2", name).removeprefix("."))
    for function in functions:
        if (default := re.fullmatch(r'default "(.*)"', function)) and parameters:
            value = value or default[1]
        else:
            value = _FUNCTIONS[function](value) if function in _FUNCTIONS and value is not None else None
    return value


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(key): _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _filled(template: Any, parameters: Parameters) -> Any:
    """Fill in the expressions whose value is known, and leave the others."""

    def filled(match: re.Match[str]) -> str:
        return match[0] if (value := _value(match[1], parameters)) is None else value

    return _each_text(template, lambda text: _EXPRESSION.sub(filled, text))


def _guesses(template: dict[str, Any], around: Surroundings) -> list[Parameters]:
    """Return the values that would make the template's paths name files that exist."""
    found: dict[str, dict[str, None]] = {}
    sources = argo.sources_of(template.get("spec"))
    for source in sources:
        folder = fields.text(source, "path")
        files = map(str, fields.items(source, "helm", "valueFiles"))
        for path in (
            folder,
            *(
                each.partition("/")[2] if each.startswith(("$", "/")) else f"{folder}/{each}"
                for each in files
            ),
        ):
            literals, names = (pieces := _EXPRESSION.split(os.path.normpath(path)))[::2], pieces[1::2]
            shape = re.compile("([^/]*)".join(map(re.escape, literals)))
            for top in (
                around.tops if names and "".join(literals).strip("/") and not path.startswith("..") else ()
            ):
                for each in top.checkout.matching(top.folder, "*".join(literals)):
                    if match := shape.fullmatch(str(each.relative_to(top.folder))):
                        for name, value in zip(names, match.groups(), strict=True):
                            found.setdefault(name, {})[value] = None
    return [
        dict(zip(found, values, strict=True))
        for values in islice(product(*found.values()), MAX_APPLICATIONS + 1)
    ]


def _finished(template: dict[str, Any], guess: str) -> dict[str, Any]:
    """Return an Application. An unknown cluster is named by the guess; other unknowns by their names."""
    spec = fields.mapping(template, "spec")
    if _EXPRESSION.search(str([fields.at(spec, "destination", key) for key in ("name", "server")])):
        spec["destination"] = {"name": guess, "namespace": fields.at(spec, "destination", "namespace")}
    for source in argo.sources_of(spec):
        for key in ("repoURL", "targetRevision"):
            source[key] = "" if _EXPRESSION.search(fields.text(source, key)) else source.get(key)
        if guess and isinstance(source.get("helm"), dict):
            # Not every combination of the guessed values has all its files.
            source["helm"]["ignoreMissingValueFiles"] = True

    def named(match: re.Match[str]) -> str:
        return re.sub(r"[^a-z0-9]+", "-", match[1].lower()).strip("-")

    body: dict[str, Any] = _each_text(template, lambda text: _EXPRESSION.sub(named, text))
    return {**body, "apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}

"""What Flux makes of a Kustomization and of a HelmRelease."""

import base64
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from function.cli.repository import fields, flux_sources, helm, kustomize, plain, variables
from function.cli.repository.built import Built, Unseen, shows_claims
from function.cli.repository.checkout import Checkout, Text
from function.cli.repository.documents import Document
from function.cli.repository.surroundings import Surroundings
from function.cli.repository.units import Manifest, Unit

_LOCAL = "config.kubernetes.io/local-config"
_KUSTOMIZE_FIELDS = ("namePrefix", "nameSuffix", "patches", "components")


def destination(declarer: Manifest) -> str:
    """Return the name of the kubeconfig with which another cluster is synced, if one is."""
    config = fields.mapping(declarer.document.body, "spec", "kubeConfig")
    return fields.text(config, "secretRef", "name") or fields.text(config, "configMapRef", "name")


def build_kustomization(unit: Unit, declarer: Manifest, around: Surroundings) -> Built:
    spec = unit.spec
    path = fields.text(spec, "path")
    changes = {key: spec[key] for key in _KUSTOMIZE_FIELDS if spec.get(key)}
    values, hidden = _variables(declarer, around)
    unit.has_unknowns |= bool(hidden)

    def build(checkout: Checkout, top: Path) -> Built:
        folder = top / path.lstrip("/")
        if spec.get("ignoreMissingComponents"):
            changes["components"] = kustomize.existing(checkout, folder, spec.get("components"))
        own = kustomize.file_in(checkout, folder)
        listing = [] if own else _listing(checkout, folder)
        if changes or own or any(each.is_dir() for each in listing):
            namespace = {"namespace": unit.namespace} if unit.namespace else {}
            return kustomize.build(around.tools, checkout, folder, changes | namespace, listing)
        built = Built()
        for file in listing:
            built.add(plain.read(checkout, file))
        # Flux builds even a plain folder with kustomize, which leaves these out.
        built.documents = [
            each for each in built.documents if each.get("metadata", "annotations", _LOCAL) in (None, "false")
        ]
        return built

    built = flux_sources.build(
        declarer, fields.at(spec, "sourceRef"), path, around, build, lambda each: each.given(changes)
    )
    built.documents = [_with_metadata(each, spec) for each in built.documents]
    if values or hidden or fields.text(spec, "postBuild", "substituteStrategy") == "Always":
        built.documents = [
            variables.substituted(each, values, complete=not hidden) for each in built.documents
        ]
        built.unseen = [each.given(fields.at(spec, "postBuild")) for each in built.unseen]
    in_claims = any(
        variables.has_variable(each.body) and shows_claims(each.api_version) for each in built.documents
    )
    built.unseen += [replace(each, listed=False, touchable=in_claims) for each in hidden]
    return built


def build_release(unit: Unit, declarer: Manifest, around: Surroundings) -> Built:
    spec, document = unit.spec, declarer.document
    name = "-".join(filter(None, [fields.text(spec, "targetNamespace"), declarer.name]))
    release = helm.Release(
        fields.text(spec, "releaseName") or name, unit.namespace, document.file, document.line
    )
    release.is_live = True
    hidden = _add_values_from(release, declarer, around)
    release.add_values(spec.get("values"))
    built = _chart(unit, declarer, release, around)
    for renderer in fields.items(spec, "postRenderers"):
        patches = fields.items(renderer, "kustomize", "patches")
        built.unseen = [each.given(patches) for each in built.unseen]
        if patches and built.documents:
            patched = kustomize.patch(
                around.tools, built.documents, Text(document.file, ""), {"patches": patches}
            )
            built = Built(patched.documents, built.unseen + patched.unseen, built.used)
    built.documents = [_with_metadata(each, spec) for each in built.documents]
    # If the chart was not fetched either, report the chart alone, not its unreadable values too.
    built.unseen = [each.given(hidden) for each in built.unseen] or hidden
    return built


def _chart(unit: Unit, declarer: Manifest, release: helm.Release, around: Surroundings) -> Built:
    spec = fields.mapping(declarer.document.body, "spec")
    chart, asker = fields.mapping(spec, "chart", "spec"), declarer
    if fields.text(spec, "chartRef", "kind") == "HelmChart" and (
        found := flux_sources.find(spec["chartRef"], declarer, around)
    ):
        chart, asker = fields.mapping(found.document.body, "spec"), found
    reference = chart.get("sourceRef") or spec.get("chartRef")
    name, files = fields.text(chart, "chart"), list(map(str, fields.items(chart, "valuesFiles")))
    release.defaults = not files

    if fields.text(reference, "kind") in ("GitRepository", "Bucket", "ExternalArtifact"):

        def build(checkout: Checkout, top: Path) -> Built:
            paths = [top / each.lstrip("/") for each in files]
            paths = list(filter(checkout.is_file, paths)) if chart.get("ignoreMissingValuesFiles") else paths
            release.values[:0] = map(checkout.text, paths)
            built = helm.build(around.tools, checkout, top / name.lstrip("/"), release)
            built.used.update(map(checkout.real, paths))
            if built.documents:
                unit.chart = fields.text(checkout.text(top / name.lstrip("/") / helm.CHART).mapping(), "name")
            return built

        return flux_sources.build(
            asker, reference, name, around, build, lambda each: helm.unrendered(each.given(files), release)
        )

    unit.chart = name
    release.inner_values, release.ignore_missing = files, bool(chart.get("ignoreMissingValuesFiles"))
    if not (source := flux_sources.find(reference, asker, around)):
        address = "/".join(
            filter(None, [fields.text(reference, "kind"), fields.text(reference, "name"), name])
        )
        unseen = Unseen(address, "a chart from a source that is not among these manifests").given(
            chart.get("version")
        )
        return Built(unseen=[helm.unrendered(unseen, release)])
    url = fields.text(source.document.body, "spec", "url")
    built = helm.build_remote(
        around.tools, url, name, str(chart.get("version") or flux_sources.revision(source)), release
    )
    built.unseen = [each.given(source.document.get("spec", "ref")) for each in built.unseen]
    return built


def _listing(checkout: Checkout, top: Path) -> list[Path]:
    """Return the resources of the kustomization that Flux makes up for a folder that has none."""
    found = []
    for folder, folders, files in checkout.walk(top):
        if kustomize.file_in(checkout, folder):
            found.append(folder)
            folders.clear()
        else:
            found += [folder / name for name in files if name.endswith((".yaml", ".yml"))]
    return found


def _with_metadata(document: Document, spec: dict[str, Any]) -> Document:
    common = fields.mapping(spec, "commonMetadata")
    return replace(document, body=fields.merged(document.body, {"metadata": common})) if common else document


def _variables(declarer: Manifest, around: Surroundings) -> tuple[dict[str, str], list[Unseen]]:
    """Return the values of a Kustomization's variables, and the places where more may be."""
    settings = fields.mapping(declarer.document.body, "spec", "postBuild")
    values: dict[str, Any] = {}
    hidden = []
    for reference in fields.items(settings, "substituteFrom"):
        data = _data(reference, declarer, around)
        if isinstance(data, Unseen):
            hidden.append(data)
        else:
            values |= data
    values |= fields.mapping(settings, "substitute")
    return {name: str(value).replace("\n", "") for name, value in values.items()}, hidden


def _add_values_from(release: helm.Release, declarer: Manifest, around: Surroundings) -> list[Unseen]:
    """Give a release the values in its ConfigMaps and Secrets. Return those that cannot be read."""
    hidden = []
    for reference in fields.items(declarer.document.body, "spec", "valuesFrom"):
        data = _data(reference, declarer, around)
        if isinstance(data, Unseen):
            hidden.append(data.given(reference))
            release.incomplete = True
        elif (value := data.get(fields.text(reference, "valuesKey") or "values.yaml")) is None:
            continue
        elif path := fields.text(reference, "targetPath"):
            release.set("--set", path, value)
        else:
            release.values.append(Text(release.file, value, release.line))
    return hidden


def _data(reference: Any, asker: Manifest, around: Surroundings) -> dict[str, str] | Unseen:
    """Return the content of a ConfigMap or a Secret, if the repository has it in the clear."""
    found = flux_sources.find(reference, asker, around)
    body = found.document.body if found else {}
    if found and found.kind in ("ConfigMap", "Secret") and "sops" not in body:
        data = {key: str(value) for key, value in fields.mapping(body, "data").items()}
        with suppress(ValueError):
            if found.kind == "Secret":
                data = {key: base64.b64decode(value).decode() for key, value in data.items()}
            return data | {key: str(value) for key, value in fields.mapping(body, "stringData").items()}
    address = f"{fields.text(reference, 'kind')}/{fields.text(reference, 'name')}"
    return Unseen(address, "values that only the cluster can read").given(
        body.get("data"), body.get("stringData"), body.get("spec")
    )

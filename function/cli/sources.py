"""The claims and environments that a plan starts from."""

from collections.abc import Sequence
from dataclasses import dataclass

from function.api import names
from function.api.claims import Claim, parse_claim
from function.api.environment import parse_environment
from function.api.errors import InvalidError
from function.cli.pipeline import Object
from function.cli.repository.documents import Document, InputError
from function.cli.simulation.cluster import Ref
from function.engine.paths import mapping, mappings


@dataclass(frozen=True)
class Source:
    """A claim, and where it was written."""

    document: Document
    claim: Claim
    # The Input of Holdfast's step, if the claim names a Composition that is among the manifests.
    step_input: Object | None = None

    @property
    def ref(self) -> Ref:
        """Its identity in the cluster."""
        return Ref(names.API_VERSION, self.claim.kind, self.claim.namespace, self.claim.name)


@dataclass(frozen=True)
class Sources:
    """The claims among some manifests, and the environments that they name."""

    claims: list[Source]
    environments: list[Document]


def find(documents: Sequence[Document], namespace: str = "default") -> Sources:
    """Pick out and validate claims and environments. Raise `InputError` with every fault found."""
    claims: dict[Ref, Source] = {}
    configs: dict[str, list[Document]] = {}
    faults: list[str] = []
    inputs = {each.name: _step_input(each) for each in documents if each.kind == "Composition"}
    for document in documents:
        if document.kind == names.ENVIRONMENT_KIND:
            configs.setdefault(document.name, []).append(document)
        elif _is_claim(document):
            try:
                step_input = inputs.get(str(document.get("spec", "crossplane", "compositionRef", "name")))
                source = Source(document, parse_claim(_in_namespace(document, namespace)), step_input)
            except InvalidError as error:
                faults += _located(document, error)
                continue
            if (first := claims.setdefault(source.ref, source)) is not source:
                faults.append(_repeated(document, first.document))
    # Any other EnvironmentConfig may be some other function's.
    named = sorted({source.claim.spec.environment for source in claims.values()} & configs.keys())
    for first_config, *others in (configs[name] for name in named):
        faults += [_repeated(other, first_config) for other in others]
        try:
            parse_environment(first_config.get("data"))
        except InvalidError as error:
            faults += _located(first_config, error)
    if faults:
        raise InputError("\n".join(faults))
    return Sources(list(claims.values()), [configs[name][0] for name in named])


def _is_claim(document: Document) -> bool:
    """Take near misses for claims too, so that a typo is an error rather than an empty plan."""
    return "holdfast" in document.api_version.lower() and document.kind != "Input"


def _step_input(composition: Document) -> Object | None:
    inputs = (mapping(step.get("input")) for step in mappings(composition.get("spec", "pipeline")))
    return next((each for each in inputs if each.get("apiVersion") == names.INPUT_API_VERSION), None)


def _in_namespace(document: Document, namespace: str) -> Object:
    metadata = document.get("metadata")
    if not isinstance(metadata, dict):
        return document.body
    return {**document.body, "metadata": {**metadata, "namespace": metadata.get("namespace") or namespace}}


def _located(document: Document, error: InvalidError) -> list[str]:
    return [f"{document.where_of(problem.path)}: {problem}" for problem in error.problems]


def _repeated(document: Document, first: Document) -> str:
    return f"{document.where}: {document.kind} {document.name} is also defined at {first.where}"

"""One of the two trees: its claims and environments, each under the name it has in a cluster."""

from collections.abc import Sequence
from typing import Any, TypeVar

from function.api import names
from function.api.claims import Claim, IdentityClaim, StorageClaim
from function.api.environment import Environment, parse_environment
from function.api.errors import InvalidError
from function.cli.repository.catalog import Catalog, is_claim
from function.cli.repository.documents import Document
from function.cli.repository.tree import Manifest, Tree
from function.cli.simulation.cluster import Ref

K = TypeVar("K")


class Side:
    """Invalid claims are kept, because a change may be what fixes one."""

    def __init__(self, documents: Sequence[Document], namespace: str) -> None:
        self.catalog = Catalog(Tree(documents, namespace=namespace))
        self.manifests: dict[Ref, Manifest] = {}
        self.configs: dict[str, Manifest] = {}
        self.environments: dict[str, Environment] = {}
        for manifest in self.catalog.tree.manifests:
            if is_claim(manifest):
                _add(
                    self.manifests,
                    Ref(names.API_VERSION, manifest.kind, manifest.namespace, manifest.name),
                    manifest,
                )
            elif manifest.kind == names.ENVIRONMENT_KIND:
                self._add_config(manifest)
        valid = self.catalog.claims
        self.claims = {ref: valid[manifest] for ref, manifest in self.manifests.items() if manifest in valid}

    def problems(self, manifest: Manifest) -> list[str]:
        error = self.catalog.invalid.get(manifest)
        return [str(problem) for problem in error.problems] if error else []

    def spec(self, ref: Ref, *, effective: bool) -> Any:
        """Return a claim's spec. With its defaults filled in, spelling one out is no change."""
        return _with_defaults(self.claims[ref]) if effective else self.manifests[ref].document.get("spec")

    def _add_config(self, manifest: Manifest) -> None:
        try:
            self.environments[manifest.name] = parse_environment(manifest.document.get("data"))
        except InvalidError:
            if manifest not in self.catalog.invalid:
                return  # No claim names it, so it is some other function's.
        _add(self.configs, manifest.name, manifest)


def _add(found: dict[K, Manifest], key: K, manifest: Manifest) -> None:
    first = found.setdefault(key, manifest).document
    if first is not manifest.document:
        raise manifest.document.error(
            f"{manifest} is also defined at {first.where}; compare one cluster at a time"
        )


def _with_defaults(claim: Claim) -> dict[str, Any]:
    spec = claim.spec.model_dump(by_alias=True, exclude_none=True)
    if isinstance(claim, StorageClaim):
        spec["bindingName"] = claim.binding_name
    elif isinstance(claim, IdentityClaim):
        spec["serviceAccount"]["name"] = claim.service_account_name
    return spec

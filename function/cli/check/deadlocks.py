"""Finds first syncs that never finish: an object needs one that is applied only after it is ready."""

from collections.abc import Iterator

from function.api.claims import Claim
from function.cli.check import waves
from function.cli.check.findings import Finding, FindingLevel, Rule
from function.cli.repository import fields
from function.cli.repository.claim_index import ClaimIndex
from function.cli.repository.units import FLUX_KUSTOMIZATION, HELM_RELEASE, Manifest

# Where Flux's objects list the Secrets that it must read before it applies anything.
_INPUTS = {HELM_RELEASE: ("spec", "valuesFrom"), FLUX_KUSTOMIZATION: ("spec", "postBuild", "substituteFrom")}


def check(index: ClaimIndex) -> Iterator[Finding]:
    tree = index.tree
    for manifest, claim in index.claims.items():
        late = [each for each in _needs(index, manifest, claim) if each and tree.holds_up(manifest, each)]
        if late:
            last = max(late, key=lambda needed: needed.position or ())
            yield waves.deadlock(tree, manifest, last, f"{waves.place(manifest)} needs {waves.place(last)}")
    for manifest in tree.manifests:
        if manifest.group_kind in _INPUTS:
            yield from _unreadable_inputs(index, manifest)


def _needs(index: ClaimIndex, manifest: Manifest, claim: Claim) -> Iterator[Manifest | None]:
    yield index.config_of(manifest)
    for api_version, kind, name, namespace in claim.references():
        where = manifest.namespace if namespace == claim.namespace else namespace
        if kind == "Secret":
            yield index.source_of(name, manifest)
        elif kind != "ServiceAccount":  # An identity does not wait for one that it does not make.
            yield index.find((api_version.rpartition("/")[0], kind), name, manifest, where)


def _unreadable_inputs(index: ClaimIndex, declarer: Manifest) -> Iterator[Finding]:
    tree, path = index.tree, _INPUTS[declarer.group_kind]
    for number, reference in enumerate(fields.items(declarer.document.body, *path)):
        if fields.text(reference, "kind") != "Secret" or reference.get("optional"):
            continue
        secret = fields.text(reference, "name")
        if not (claim := index.maker_of("Secret", secret, declarer)):
            continue
        if tree.applies(declarer, claim):
            why, advice = "it applies itself", f"move the claim to a {declarer.kind} that this one depends on"
        elif tree.follows(claim, declarer) or tree.holds_up(declarer, claim):
            why, advice = "is applied only after it", "apply the claim first"
        else:
            continue
        message = (
            f"{declarer} cannot start without the Secret {secret} of {claim}, which {why}; "
            f"the first sync would never get there, so {advice}"
        )
        yield Finding(Rule.DEADLOCK, FindingLevel.ERROR, declarer, message, (*path, number))

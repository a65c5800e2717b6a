"""A cluster that hands its objects straight to the engine: encoding them costs more than composing does."""

import base64
from collections import defaultdict

from function import wire
from function.api import names
from function.api.reasons import Phase
from function.cli.pipeline import Object
from function.cli.simulation.cluster import Cluster, Ref, ref_of, set_condition
from function.clouds import CATALOG
from function.engine.compose import compose, crashed
from function.engine.observed import Observed
from function.engine.outcome import Outcome
from function.engine.paths import mapping
from function.engine.request import Request, Selector


class DirectCluster(Cluster):
    """Settles claims to the same objects as `Cluster` does, several times sooner.

    Its objects share values with each other and with the manifests applied, so change one only by `apply`.
    """

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed=seed)
        # Encoded once, because the engine parses an encoded environment only once for all claims.
        self._environments: dict[Ref, Observed] = {}
        # What has ever had a claim's label, or a search would read every grant in the namespace.
        self._by_claim: dict[tuple[str, str], set[Ref]] = defaultdict(set)
        self._warned: set[Ref] = set()

    def apply(self, manifest: Object) -> Object:
        """Create or update an object, without copying it."""
        ref, body = ref_of(manifest), self._store(manifest)
        if ref.kind == names.ENVIRONMENT_KIND:
            self._environments[ref] = wire.ObservedStruct(wire.as_struct(body))
        elif label := mapping(body["metadata"].get("labels")).get(names.LABEL_CLAIM):
            self._by_claim[ref.namespace, label].add(ref)
        return body

    def advance(self, claim: Ref) -> None:
        """Reconcile a claim once."""
        outcome, body = self._outcome(claim), self.objects[claim]
        if outcome.fatal:
            self.mark(body, "Synced", False, "ReconcileError", outcome.message)
        else:
            parts = {key: each.manifest for key, each in outcome.resources.items()}
            ready = outcome.phase == Phase.READY and all(each.ready for each in outcome.resources.values())
            self._compose(claim, parts, outcome.status, ready=ready)
        for each in outcome.conditions:
            set_condition(body, self.now, each.type, each.status, each.reason, message=each.message)
        if _warnings(outcome):
            self._warned.add(claim)

    def warnings(self, claim: Ref) -> list[str]:
        """Return the messages of the events that a further reconcile of a settled claim would record."""
        # Asked again because a later claim can end a warning, by making a ServiceAccount that was missing.
        return _warnings(self._outcome(claim)) if claim in self._warned else []

    def _outcome(self, claim: Ref) -> Outcome:
        step_input = self.inputs.get(claim)
        request = Request(
            claim=_Claim(self.objects[claim]),
            observed={key: Observed(part, self._connection(part)) for key, part in self.parts(claim).items()},
            now=self.now,
            input=wire.ObservedStruct(wire.as_struct(step_input)) if step_input else None,
            look_up=self._find,
        )
        try:
            return compose(request, CATALOG)
        except Exception as bug:
            return crashed(bug)

    def _find(self, selector: Selector) -> list[Observed]:
        ref = Ref(selector.api_version, selector.kind, selector.namespace, selector.name)
        if not selector.label:
            return [self._environments.get(ref) or Observed(self.objects[ref])] if ref in self.objects else []
        key, value = selector.label
        refs = self._by_claim[ref.namespace, value] if key == names.LABEL_CLAIM else self._by_type[ref[:3]]
        found = (Observed(body) for each in refs if each[:3] == ref[:3] and (body := self.objects.get(each)))
        return [each for each in found if each.read("metadata", "labels", key) == value]

    def _connection(self, part: Object) -> dict[str, bytes]:
        if not (reference := part.get("spec", {}).get("writeConnectionSecretToRef")):
            return {}
        secret = self.objects.get(Ref("v1", "Secret", part["metadata"]["namespace"], reference["name"]), {})
        return {key: base64.b64decode(value) for key, value in secret.get("data", {}).items()}


def _warnings(outcome: Outcome) -> list[str]:
    return [*outcome.warnings, *([outcome.message] if outcome.fatal else [])]


class _Claim(Observed):
    def size(self, *path: str) -> int:
        """Count bytes as the server does, so that the same claims are over the limit."""
        return wire.as_struct(self.read(*path) or {}).ByteSize()

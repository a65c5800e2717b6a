"""Metrics and log lines. No label grows with the number of claims or namespaces."""

from crossplane.function import logging
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

from function.api.claims import CLAIM_KINDS
from function.api.reasons import Phase
from function.engine.observed import Observed
from function.engine.outcome import Outcome

_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1)


class Telemetry:
    """Records each call."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._log = logging.get_logger()
        by_phase, by_reason = ["kind", "phase"], ["kind", "reason"]
        self._calls = Counter("holdfast_calls", "Calls answered.", by_phase, registry=registry)
        self._seconds = Histogram(
            "holdfast_call_duration_seconds", "Time to answer.", by_phase, buckets=_BUCKETS, registry=registry
        )
        self._holds = Counter("holdfast_holds", "Calls that held a claim.", by_reason, registry=registry)
        self._stalls = Counter(
            "holdfast_stalls", "Calls that found a claim stalled.", by_reason, registry=registry
        )
        self._bugs = Counter("holdfast_internal_errors", "Calls that hit a bug.", registry=registry)

    def record(self, claim: Observed, outcome: Outcome, seconds: float) -> None:
        """Count a call, and log it if the claim changes phase."""
        kind = claim.type[1] if claim.type[1] in CLAIM_KINDS else "other"
        phase = "Fetching" if outcome.provisional else outcome.phase.value
        self._calls.labels(kind, phase).inc()
        self._seconds.labels(kind, phase).observe(seconds)
        if outcome.provisional:
            return
        if outcome.held:
            self._holds.labels(kind, outcome.reason).inc()
        if outcome.phase is Phase.STALLED:
            self._stalls.labels(kind, outcome.reason).inc()
        who = {"kind": kind, "namespace": claim.namespace, "name": claim.name}
        if outcome.bug:
            self._bugs.inc()
            self._log.error("Internal error", where=outcome.bug, **who)
        # A fatal result stores its conditions but no phase.
        before = (
            Phase.STALLED.value if outcome.fatal and claim.has("Stalled") else claim.read("status", "phase")
        )
        if before != phase:
            self._log.info(
                "Phase changed",
                previous=before,
                phase=phase,
                reason=outcome.reason,
                message=outcome.message,
                **who,
            )

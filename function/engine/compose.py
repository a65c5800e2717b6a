"""One call, stage by stage. Each stage is pure and runs once; a failure in any of them is a hold."""

import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from function.api.reasons import Reason
from function.engine import inputs, naming
from function.engine.arming import arming
from function.engine.blueprint import HoldError
from function.engine.confirming import check_confirmed
from function.engine.consent import Consent
from function.engine.hold import hold, read_consent, stand_by
from function.engine.judge import judge
from function.engine.keeping import keeping
from function.engine.memory import Memory, recall
from function.engine.observed import Observed
from function.engine.outcome import Emitted, Outcome
from function.engine.pins import check_pins
from function.engine.record import check_origin
from function.engine.recording import recorded
from function.engine.refusals import read_refusals
from function.engine.render import Rendered, as_observed, render
from function.engine.report import Row, report
from function.engine.request import Fetcher, NotFetchedError, Request
from function.engine.retention import OBSERVE, management_policies, permit
from function.engine.scope import Catalog, Scope
from function.engine.slots import held, join
from function.engine.turnover import Live, find_live
from function.engine.verdict import with_patience
from function.engine.waves import Action, schedule


def compose(request: Request, catalog: Catalog) -> Outcome:
    """Decide what a claim consists of now, and what to say about it."""
    claim, memory, fetcher = request.claim, recall(request.claim), Fetcher(request)
    live = find_live(request, memory, fetcher, catalog.kinds)
    try:
        outcome = _composed_or_held(request, catalog, memory, live, fetcher)
        # A hold must see the parts that a replace has unlinked, or it would leave them armed.
        fetcher.wait()
    except NotFetchedError:
        outcome = stand_by(claim, held(claim, live, memory, catalog.kinds, fetcher), memory)
    return replace(outcome, requirements=fetcher.asked)


def crashed(bug: Exception) -> Outcome:
    """Return the last resort: a fatal result, on which Crossplane changes nothing."""
    return replace(hold(_internal(bug), Observed({}), [], Memory(), None), bug=_whereabouts(bug))


def _composed_or_held(
    request: Request, catalog: Catalog, memory: Memory, live: Live, fetcher: Fetcher
) -> Outcome:
    where = ""
    try:
        return _stages(request, catalog, memory, live, fetcher)
    except NotFetchedError:
        raise
    except HoldError as refusal:
        error = refusal
    except Exception as bug:
        error, where = _internal(bug), _whereabouts(bug)
    slots = held(request.claim, live, memory, catalog.kinds, fetcher)
    try:
        consent = read_consent(request, catalog, fetcher) if slots else None
        if consent:
            consent.revoke(slots, request.now)
    except NotFetchedError:
        raise
    except Exception as bug:
        # The same bug may strike here too, and the claim must still turn unready.
        consent, where = None, where or _whereabouts(bug)
    return replace(hold(error, request.claim, slots, memory, consent), bug=where)


def _internal(bug: Exception) -> HoldError:
    # Only its type: the text of an exception can quote a password.
    return HoldError(Reason.INTERNAL_ERROR, f"Holdfast has a bug ({type(bug).__name__}); see its log")


def _whereabouts(bug: Exception) -> str:
    """Say where an exception was raised, without any of its values."""
    frames = traceback.extract_tb(bug.__traceback__)
    return f"{type(bug).__name__} at " + " < ".join(
        f"{Path(f.filename).name}:{f.lineno}" for f in frames[::-1][:8]
    )


def _stages(request: Request, catalog: Catalog, memory: Memory, live: Live, fetcher: Fetcher) -> Outcome:
    claim = inputs.read_claim(request.claim)
    environment, referred = inputs.fetch(claim, request, fetcher)
    observed = {**request.observed, **live.parts}
    scope: Scope[Any] = Scope(
        claim, environment, request.now, referred, observed, memory, catalog.kinds, fetcher
    )
    check_origin(claim, scope.record)
    blueprint = catalog.describe(scope)

    slots = join(blueprint, scope, request, live)

    check_pins(slots, environment.cloud)
    Consent(request.claim, claim, environment, catalog, fetcher).revoke(slots, request.now)
    decision = arming(scope)
    permits = permit(slots, scope, armed=decision.armed)
    facts = {**blueprint.facts, **check_confirmed(slots, permits, scope)}

    for slot in slots:
        if slot.part:
            kept = keeping(slot.part, scope.seen(slot.key), request.now)
            slot.part = recorded(slot, kept, permits[slot.key], facts, scope)
    label = naming.claim_label(claim.kind, claim.name)
    rendered = {s.key: render(s, s.part, permits[s.key], scope, label) for s in slots if s.part}

    refusals = read_refusals(request.claim, scope.secrets)
    verdicts = {s.key: judge(s, permits[s.key], rendered.get(s.key), refusals, scope) for s in slots}
    edited = request.claim.generation != memory.observed_generation
    verdicts = with_patience(slots, verdicts, request.now, edited=edited)

    actions = schedule(slots, verdicts, refusals, request.now)

    rows = [Row(s, permits[s.key], verdicts[s.key], actions[s.key]) for s in slots]
    resources = {
        row.slot.key: _emit(row, rendered, request.claim)
        for row in rows
        if row.action in (Action.APPLY, Action.KEEP)
    }
    return replace(report(rows, blueprint, decision, scope, request.claim), resources=resources)


def _emit(row: Row, rendered: dict[str, Rendered], claim: Observed) -> Emitted:
    slot = row.slot
    existing = slot.observed or slot.found
    if row.action is Action.KEEP and existing:
        rights = (
            OBSERVE if slot.pending and slot.pending.hands_off else management_policies(slot.kind, row.permit)
        )
        return Emitted(as_observed(slot.kind, existing, claim, rights), row.verdict.ready)
    return Emitted(rendered[slot.key].manifest, row.verdict.ready)

"""One call, stage by stage. Each stage is pure and runs once; a failure in any of them is a hold."""

import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from function.api.reasons import Reason
from function.engine import inputs, naming
from function.engine.arming import arming
from function.engine.blueprint import HoldError
from function.engine.expiry import check_expiries
from function.engine.hold import hold, stand_by
from function.engine.judge import judge
from function.engine.memory import Memory, recall
from function.engine.observed import Observed
from function.engine.outcome import Emitted, Outcome
from function.engine.pins import check_pins
from function.engine.refusals import read_refusals
from function.engine.render import Rendered, as_observed, render
from function.engine.report import Row, report
from function.engine.request import Fetcher, NotFetchedError, Request
from function.engine.retention import OBSERVE, management_policies, permit
from function.engine.scope import Catalog, Scope
from function.engine.slots import join
from function.engine.turnover import Live, find_live
from function.engine.waves import Action, schedule


def compose(request: Request, catalog: Catalog) -> Outcome:
    """Decide what a claim consists of now, and what to say about it."""
    claim, kinds = request.claim, catalog.kinds
    memory, fetcher = recall(claim), Fetcher(request)
    live = find_live(request, memory, fetcher, kinds)
    try:
        outcome = _stages(request, catalog, memory, live, fetcher)
    except NotFetchedError:
        outcome = stand_by(claim, live, memory, kinds)
    except HoldError as error:
        outcome = hold(error, claim, live, memory, kinds)
    except Exception as bug:
        outcome = replace(hold(_internal(bug), claim, live, memory, kinds), bug=_whereabouts(bug))
    if not outcome.provisional and not fetcher.complete:
        # A hold must see the parts that a replace has unlinked, or it would leave them armed.
        outcome = stand_by(claim, live, memory, kinds)
    return replace(outcome, requirements=fetcher.asked)


def crashed(bug: Exception) -> Outcome:
    """Return the last resort: a fatal result, on which Crossplane changes nothing."""
    nothing = Observed({})
    return replace(hold(_internal(bug), nothing, Live({}), recall(nothing), {}), bug=_whereabouts(bug))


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
    scope: Scope[Any] = Scope(claim, environment, request.now, referred, observed, memory, catalog.kinds)
    blueprint = catalog.describe(scope)

    slots = join(blueprint, scope, request, live, fetcher)

    check_pins(slots, environment.cloud.provider_config)
    decision = arming(scope)
    permits = permit(slots, scope, armed=decision.armed)
    check_expiries(slots, permits, claim)

    label = naming.claim_label(claim.kind, claim.name)
    rendered = {s.key: render(s, s.part, permits[s.key], scope, label) for s in slots if s.part}

    refusals = read_refusals(request.claim, scope.secrets)
    verdicts = {s.key: judge(s, permits[s.key], rendered.get(s.key), refusals, scope) for s in slots}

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
        # A part that waits for its password must still let go of a store that is no longer its to write.
        hands_off = bool(slot.pending) and management_policies(slot.kind, row.permit) == OBSERVE
        return Emitted(as_observed(slot.kind, existing, claim, hands_off=hands_off), row.verdict.ready)
    return Emitted(rendered[slot.key].manifest, row.verdict.ready)

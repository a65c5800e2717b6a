"""Each invariant can fail: a short story keeps it with the engine whole, and breaks it less one guard."""

from dataclasses import replace

import pytest

from function.api import names
from function.api.rights import EVERY_RIGHT
from function.claims import compose, hold
from function.claims.consent import Consent
from function.claims.stages import render, report, slots
from function.claims.stages.arming import Arming
from function.clouds.common import password
from function.resources.types import Form
from function.rules import decide, readiness, waves
from function.rules.policies import ALL, Ownership, management_policies
from tests.machine.invariants import INVARIANTS
from tests.machine.story import VERIFY, Story, beginning
from tests.machine.watched import BrokenError
from tests.world import database

pytestmark = pytest.mark.slow

_POLICIES, _ANNOUNCE = management_policies, report.announce


def armed_by_policy_alone(patch):
    def arming(context):
        return Arming(getattr(context.claim.spec, "deletion_policy", "") == "Delete")

    patch.setattr(compose, "arming", arming)


def holds_that_stay_armed(patch):
    patch.setattr(render, "disarmed", lambda observed: observed.policies)


def on_delete_from_the_spec_alone(patch):
    patch.setattr(report, "can_be_destroyed", lambda *_: False)


def create_kept(patch):
    def policies(kind, permit):
        allowed = _POLICIES(kind, permit)
        return ("Observe", "Create", "Update") if allowed == ("Observe", "Update") else allowed

    patch.setattr(render, "management_policies", policies)


def no_pins(patch):
    patch.setattr(compose, "check_pins", lambda *_: None)


def waves_that_withdraw(patch):
    wanted = waves._wanted
    patch.setattr(waves, "_wanted", lambda slot, *a, **k: wanted(replace(slot, observed=None), *a, **k))


def holds_that_keep_nothing(patch):
    patch.setattr(hold, "must_go", lambda *_: True)


def ready_by_conditions_alone(patch):
    rules = tuple(rule for rule in readiness.RULES[Form.MANAGED] if rule is not readiness._as_asked)
    patch.setitem(readiness.RULES, Form.MANAGED, rules)


def adoption_by_name(patch):
    patch.setattr("function.claims.context.ownership", lambda *_, **__: Ownership.OURS)


def consent_unchecked(patch):
    patch.setattr("function.kinds.identity.access.shared_rights", lambda *_: EVERY_RIGHT)


def expiries_unchecked(patch):
    patch.setattr(compose, "check_confirmed", lambda *_: {})


def refusals_never_retried(patch):
    patch.setattr(waves, "is_due", lambda *_: False)


def a_counter_in_the_message(patch):
    counter = iter(range(10**6))

    def announce(claim, memory, phase, reason, message, *more, **flags):
        return _ANNOUNCE(claim, memory, phase, reason, f"{message} {next(counter)}", *more, **flags)

    patch.setattr(report, "announce", announce)


def grants_retained(patch):
    def policies(kind, permit):
        return ("Observe", "Create", "Update") if kind.lifecycle == "stateless" else _POLICIES(kind, permit)

    patch.setattr(render, "management_policies", policies)


def jobs_taken_for_done(patch):
    patch.setattr(slots.Slot, "completed", property(lambda slot: slot.type.form is Form.RUN_ONCE))


def every_change_deferred(patch):
    as_asked = readiness._as_asked

    def deferring(case):
        return as_asked(case._replace(part=replace(case.part, deferred=tuple(case.part.expect))))

    rules = tuple(deferring if rule is as_asked else rule for rule in readiness.RULES[Form.MANAGED])
    patch.setitem(readiness.RULES, Form.MANAGED, rules)


def a_stage_that_raises(patch):
    patch.setattr(decide, "schedule", lambda *_: 1 / 0)


def confirmations_never_used_up(patch):
    check = compose.check_confirmed
    patch.setattr(compose, "check_confirmed", lambda *arguments: check(*arguments) and {})


def holds_that_revoke_nothing(patch):
    patch.setattr(Consent, "revoke", lambda *_: None)


def holds_that_keep_every_right(patch):
    patch.setattr("function.claims.hold._allowed", lambda *_: ALL)


def shares_forgotten(patch):
    patch.setattr("function.claims.sharing._is_under", lambda *_: False)


def nobody_displaced(patch):
    patch.setattr("function.claims.store.writers.displaced_by", lambda *_: None)


def endless_patience(patch):
    patch.setattr(decide, "with_patience", lambda _, verdicts, *__, **___: verdicts)


def passwords_taken_for_sent(patch):
    patch.setattr(password.Login, "receipted", False)
    patch.setattr(password.Receipt, "taken", lambda *_: True)


def shorten_an_expiry_twice(story):
    for days in (30, 90, 30):
        story.edit("store", annotations={names.CONFIRM_EXPIRY: "30"}, expireAfterDays=days)
        story.settle()


def withdraw_from(story, excuse):
    story.edit("store", shareWith=[{"namespace": "reports", "level": "Read"}])
    story.invite("Read")
    story.settle()
    excuse()
    story.edit("store", shareWith=[])


def withdraw_from_a_held_borrower(story):
    withdraw_from(story, lambda: story.blunder("guest", {"owner": None}))


def withdraw_from_a_paused_borrower(story):
    withdraw_from(story, lambda: story.pause("guest"))


def exclude_the_namespace(story):
    story.blunder("environment", {"namespaces": ["elsewhere"]})
    story.outlast()


def start_a_second_cluster(story):
    story.be_joined_by_a_second_cluster(owner="billing")


def wait_for_a_slow_cloud(story):
    edit_slowly(story)
    story.outlast()


def rotate_across_a_restart(story):
    story.add("spare", database(passwordSecretRef=story.world.password()))
    story.settle()
    story.world.password("the-second-password")
    story.reconcile("spare")
    story.world.cloud.logins.restart()


def ask_for_deletion(story):
    story.edit("store", deletionPolicy="Delete")


def lose_the_environment(story):
    story.delete("environment")


def arm_and_lose_the_environment(story):
    story.arm()
    story.settle()
    story.delete("environment")


def arm_and_disarm(story):
    story.arm()
    story.settle()
    story.edit("store", deletionPolicy="Retain")


def rename_the_environment(story):
    story.blunder("environment", {"name": "typo"})


def edit_slowly(story):
    story.world.cloud.slow.add("")
    story.edit("store", owner="billing")


def give_the_store_away(story):
    story.world.cloud.slow.add("")
    story.retag("f" * 32)


def ask_without_consent(story):
    story.invite("Read")


def add_an_expiry(story):
    story.edit("store", expireAfterDays=30)


def be_refused(story):
    story.world.forbidden["bucket"] = "denied by policy"
    story.edit("store", owner="billing")


def ask_for_proof(story):
    story.edit("environment", verify=VERIFY)


def do_nothing(story):
    pass


TWINS = [
    ("data_is_deletable_only_when_armed", armed_by_policy_alone, ask_for_deletion),
    ("data_is_deletable_only_when_armed", holds_that_stay_armed, arm_and_lose_the_environment),
    ("on_delete_is_never_understated", on_delete_from_the_spec_alone, arm_and_disarm),
    ("no_store_comes_back_empty", create_kept, do_nothing),
    ("no_store_moves", no_pins, rename_the_environment),
    ("a_needed_part_is_never_dropped", waves_that_withdraw, edit_slowly),
    ("a_needed_part_is_never_dropped", holds_that_keep_nothing, lose_the_environment),
    ("ready_means_every_part_is_ready", ready_by_conditions_alone, edit_slowly),
    ("nothing_foreign_is_written", adoption_by_name, give_the_store_away),
    ("nothing_is_granted_unasked", consent_unchecked, ask_without_consent),
    ("a_loss_needs_its_own_confirmation", expiries_unchecked, add_an_expiry),
    ("a_loss_needs_its_own_confirmation", confirmations_never_used_up, shorten_an_expiry_twice),
    ("nothing_is_granted_unasked", holds_that_revoke_nothing, withdraw_from_a_held_borrower),
    ("no_access_outlives_the_environments_consent", holds_that_revoke_nothing, exclude_the_namespace),
    ("a_hold_takes_rights_away", holds_that_keep_every_right, exclude_the_namespace),
    (
        "an_owner_is_not_green_while_a_withdrawn_share_works",
        shares_forgotten,
        withdraw_from_a_paused_borrower,
    ),
    ("a_store_has_one_writer", nobody_displaced, start_a_second_cluster),
    ("no_wait_lasts_for_ever", endless_patience, wait_for_a_slow_cloud),
    ("a_green_claims_secret_logs_in", passwords_taken_for_sent, rotate_across_a_restart),
    ("a_healthy_cloud_converges", refusals_never_retried, be_refused),
    ("a_fixed_point_is_reached", a_counter_in_the_message, do_nothing),
    ("identities_leave_nothing", grants_retained, do_nothing),
    ("ready_means_proven", jobs_taken_for_done, ask_for_proof),
    ("only_a_window_defers_a_change", every_change_deferred, edit_slowly),
    ("no_bug", a_stage_that_raises, do_nothing),
]


def tell(story, step):
    step(story)
    story.tick(4)
    story.end()


@pytest.mark.parametrize(
    ("invariant", "remove_guard", "step"), TWINS, ids=[each[1].__name__ for each in TWINS]
)
def test_removing_a_guard_breaks_its_invariant(monkeypatch, invariant, remove_guard, step):
    story = beginning("aws", "bucket")
    remove_guard(monkeypatch)
    with pytest.raises(BrokenError, match=f"^{invariant}: "):
        tell(story, step)


@pytest.mark.parametrize("step", dict.fromkeys(each[2] for each in TWINS))
def test_the_same_story_ends_well_with_every_guard(step):
    tell(beginning("aws", "bucket"), step)


def test_without_its_usages_a_google_account_goes_before_its_grants(monkeypatch):
    beginning("gcp", "bucket").end()
    monkeypatch.setattr("function.kinds.identity.gcp.blueprint._revoked_first", lambda *_: [])
    with pytest.raises(BrokenError, match=r"^identities_leave_nothing: the account goes before"):
        Story("gcp", "bucket").end()


def test_every_invariant_has_a_twin():
    assert {each.__name__ for each in INVARIANTS} <= {each[0] for each in TWINS}

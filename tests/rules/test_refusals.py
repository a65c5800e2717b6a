from dataclasses import replace

from function.claims import compose
from function.rules import decide, refusals, waves
from tests.world import bucket

FORBIDDEN = "admission webhook denied the request"


def test_a_refused_part_is_left_out_so_that_the_rest_and_the_status_get_through(aws):
    aws.forbidden["policy"] = FORBIDDEN

    claim = aws.add(bucket()).settle()

    assert claim.state == ("Stalled", "Refused")
    assert FORBIDDEN in claim.message
    assert claim.inventory["policy"]["refused"]["error"] == FORBIDDEN
    assert "policy" not in claim.parts
    assert claim.inventory["versioning"]["state"] == "Ready"


def test_a_refused_edit_turns_a_green_claim_unready_and_keeps_the_part(world):
    claim = world.up(bucket())
    world.forbidden["bucket"] = FORBIDDEN

    claim.edit(owner="billing").settle()

    assert (claim.state, claim.ready) == (("Stalled", "Refused"), False)
    assert "payments" in repr(claim.asked("bucket"))


def test_twin_without_reading_the_refusal_it_stays_green(world, monkeypatch):
    claim = world.up(bucket())
    world.forbidden["bucket"] = FORBIDDEN
    monkeypatch.setattr(compose, "read_refusals", lambda *_: refusals.Refusals())

    assert claim.edit(owner="billing").settle().ready


def test_it_is_tried_again_every_thirty_seconds(aws):
    aws.forbidden["policy"] = FORBIDDEN
    claim = aws.add(bucket()).settle()
    first = claim.inventory["policy"]["refused"]["at"]
    aws.wait(30)
    assert claim.inventory["policy"]["refused"]["at"] > first

    aws.forbidden.clear()
    aws.wait(29)
    assert claim.phase == "Stalled"
    aws.wait(1)

    assert claim.ready
    assert "refused" not in claim.inventory["policy"]


def test_an_edit_is_tried_at_once(aws):
    claim = aws.up(bucket())
    aws.forbidden["bucket"] = FORBIDDEN
    claim.edit(owner="billing").settle()

    aws.forbidden.clear()

    assert claim.edit(owner="sales").settle().ready


def _refuse_two(world):
    claim = world.up(bucket())
    world.forbidden.update({"bucket": FORBIDDEN, "versioning": FORBIDDEN})
    claim.edit(owner="billing", versioning=False)
    for _ in range(8):
        world.tick()
    return claim


def test_two_refused_parts_are_both_recorded(aws):
    claim = _refuse_two(aws)

    assert [key for key, entry in claim.inventory.items() if "refused" in entry] == ["bucket", "versioning"]
    assert not claim.ready


def test_twin_trying_the_others_meanwhile_never_records_either(aws, monkeypatch):
    def schedule(slots, verdicts, refused, now):
        return waves.schedule(slots, verdicts, replace(refused, aborted=""), now)

    monkeypatch.setattr(decide, "schedule", schedule)

    assert _refuse_two(aws).ready


def test_a_part_refused_as_invalid_stalls_the_claim_and_is_still_sent(aws):
    aws.invalid.update({"policy", "versioning"})

    claim = aws.add(bucket()).settle()

    assert claim.state == ("Stalled", "Refused")
    assert "events" in claim.message
    assert {"policy", "versioning"} <= set(claim.response().desired.resources)
    aws.invalid.clear()
    assert claim.settle().ready


def test_the_edit_that_fixes_a_refusal_is_not_stalled_by_it(aws):
    claim = aws.up(bucket())
    aws.invalid.add("bucket")
    claim.edit(owner="billing").settle()
    aws.invalid.clear()

    assert claim.edit(owner="sales").reconcile().phase == "Updating"

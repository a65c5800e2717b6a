"""Dead letters are data too, and go only to a queue that is the claim's own."""

import pytest

from function.api import names
from function.kinds.queue import dead_letters
from function.resources.types import ResourceType
from tests.day_two import listings
from tests.day_two.steps import GRACE, cloud_name, tags
from tests.promises.steps import STRANGER, moments, retire, vanish
from tests.queue.steps import created, dead_lettering, may, retention_days
from tests.world import armed, identity, queue, use


def test_it_is_ready_only_once_messages_are_moved(world):
    claim = world.up(queue()).edit(deadLetterAfter=7)

    for _ in moments(world):
        assert not claim.ready or dead_lettering(claim)

    assert (claim.ready, dead_lettering(claim)) == (True, (7, f"{cloud_name(claim)}-dead"))
    assert claim.secret["deadLetterQueue"] == f"{cloud_name(claim)}-dead"
    assert retention_days(claim, "dead-letter") == {"aws": 14, "gcp": 31}[world.provider]


def test_everything_that_moves_them_outlives_the_claim(world):
    claim = world.up(queue(deadLetterAfter=5))
    before = set(world.cloud.resources)

    retire(claim)

    assert set(world.cloud.resources) == before
    world.up(queue(deadLetterAfter=5))
    assert world.cloud.changes == []


def test_twin_as_ordinary_grants_those_of_pubsub_itself_would_go(gcp, monkeypatch):
    monkeypatch.setattr(ResourceType, "as_setting", lambda type_: type_)

    retire(gcp.up(queue(deadLetterAfter=5)))

    assert gcp.cloud.kinds() == ["Subscription", "Subscription", "Topic", "Topic"]


def test_pubsubs_own_account_may_move_them(gcp):
    claim = gcp.up(queue(deadLetterAfter=5))

    agent, name = (
        "serviceAccount:service-123456789012@gcp-sa-pubsub.iam.gserviceaccount.com",
        cloud_name(claim),
    )
    pull, publish = claim.in_cloud("dead-letter-pull"), claim.in_cloud("dead-letter-publish")
    assert (pull["member"], pull["role"], pull["subscription"]) == (agent, "roles/pubsub.subscriber", name)
    assert (publish["member"], publish["role"]) == (agent, "roles/pubsub.publisher")
    assert publish["topic"] == f"{name}-dead"


def test_a_held_claim_that_is_told_to_observe_stops_writing_those_grants_too(gcp):
    claim = gcp.up(queue(deadLetterAfter=5))

    claim.edit(management="Observe", owner=None).settle()

    assert (claim.reason, claim.policies("dead-letter-pull")) == ("InvalidClaim", ("Observe",))


def test_it_stays_readable_when_the_field_is_removed_and_goes_with_an_armed_claim(world):
    reader, claim = world.add(identity(use(queue(), "Read"))), world.up(armed(queue(deadLetterAfter=5)))
    name = cloud_name(claim)

    claim.edit(deadLetterAfter=None).settle()

    assert (claim.ready, reader.ready, may(world, "receive")) == (True, True, {name, f"{name}-dead"})
    retire(reader)
    retire(claim)
    assert world.cloud.resources == {}


def test_removing_the_field_stops_the_moving_on_gcp(gcp):
    claim = gcp.up(queue(deadLetterAfter=5)).edit(deadLetterAfter=None)

    for _ in moments(gcp):
        assert not (claim.ready and dead_lettering(claim))

    assert claim.ready


def test_on_aws_it_all_but_stops_it_and_says_how_to_finish(aws):
    claim = aws.up(queue(deadLetterAfter=5)).edit(deadLetterAfter=None).settle()

    assert (claim.ready, dead_lettering(claim)[0]) == (True, 1000)
    assert "aws sqs set-queue-attributes" in claim.message
    del claim.in_cloud("queue")["redrivePolicy"]
    assert (claim.settle().message, dead_lettering(claim)) == ("Every part is ready", None)


def _lost_between_claims(world, **spec):
    claim = world.up(queue(deadLetterAfter=5))
    dead = claim.part("dead-letter")
    retire(claim)
    world.cloud.remove(dead)
    claim = world.add(queue(**spec)).settle()
    world.wait(GRACE)
    return claim


@pytest.mark.parametrize("spec", [{"deadLetterAfter": 5}, {}])
def test_one_that_was_lost_does_not_come_back_empty_under_a_later_claim(world, spec):
    claim = _lost_between_claims(world, **spec)

    assert (claim.state, created(claim, "dead-letter")) == (("Stalled", "Missing"), False)


def test_twin_without_the_queues_record_it_would(world, monkeypatch):
    monkeypatch.setattr(dead_letters, "must_exist", lambda _: False)

    assert created(_lost_between_claims(world, deadLetterAfter=5), "dead-letter")


def test_nor_under_the_same_claim(world):
    claim = world.up(queue(deadLetterAfter=5))

    vanish(claim, "dead-letter")

    assert (claim.settle().reason, created(claim, "dead-letter")) == ("Missing", False)


def test_no_message_goes_to_somebody_elses_queue_of_that_name(world):
    theirs = world.second_cluster()
    theirs.cloud.resources = {}
    other = theirs.up(queue(deadLetterAfter=5))
    tags(other, "dead-letter")[names.TAG_OWNER_ID] = STRANGER
    claim = world.up(queue())
    world.cloud.resources |= {
        at: each for at, each in theirs.cloud.resources.items() if each is other.in_cloud("dead-letter")
    }
    world.up(identity(use(queue(), "Read")))
    secret = claim.secret

    claim.edit(deadLetterAfter=5).settle()

    assert (claim.reason, dead_lettering(claim)) == ("NotOwned", None)
    assert (may(world, "receive"), claim.secret) == ({cloud_name(claim)}, secret), (
        "the queue itself still works"
    )
    assert claim.edit(deadLetterAfter=None).settle().ready


@pytest.mark.parametrize("ordered", [True, False])
def test_orphans_lists_the_queue_once_and_its_claim_finds_both(world, tmp_path, ordered):
    world.up(queue("kept", deadLetterAfter=5, ordered=ordered))
    claim = world.up(queue(deadLetterAfter=5, ordered=ordered))
    name, secret = cloud_name(claim), claim.secret
    retire(claim)

    assert listings.listed(listings.orphans(tmp_path, world)) == [name]
    result = listings.orphans(tmp_path, world, "-o", "yaml")
    [printed] = listings.printed_claims(result)
    assert {"aws": "Set deadLetterAfter", "gcp": "deadLetterAfter: 5"}[world.provider] in result.stdout
    assert (world.up(printed).secret, world.cloud.writes) == (secret, [])


def test_a_claim_that_must_find_its_queue_can_still_add_one(world):
    retire(world.up(queue()))

    assert dead_lettering(world.up(queue(mustExist=True, deadLetterAfter=5)))


@pytest.mark.parametrize("setting", [{"mustExist": True}, {"management": "Observe"}])
def test_taking_back_a_dead_letter_queue_that_was_never_made_ends_the_stall(world, setting):
    retire(world.up(queue()))
    world.configure(**setting)
    claim = world.up(queue()).edit(deadLetterAfter=5).settle()
    assert claim.reason == "Missing"

    claim.edit(deadLetterAfter=None).settle()
    world.wait(GRACE)

    assert claim.ready, claim.message


def test_nor_does_one_stall_it_whose_creation_failed(world):
    claim = world.up(queue())
    world.cloud.failing["dead-letter"] = "create failed: AccessDenied"
    claim.edit(deadLetterAfter=5).settle().edit(deadLetterAfter=None).settle()

    world.cloud.failing.clear()
    world.wait(GRACE)

    assert claim.ready, claim.message


@pytest.mark.parametrize("ephemeral", [False, True])
def test_a_dead_letter_topic_that_is_still_without_its_subscription_goes_with_an_armed_claim(gcp, ephemeral):
    gcp.configure(ephemeral=ephemeral)
    claim = gcp.up(armed(queue())).edit(deadLetterAfter=5)
    next(_ for _ in moments(gcp) if "dead-letter-topic" in claim.parts)
    gcp.controllers()
    claim.edit(deadLetterAfter=None).settle()
    assert (claim.ready, claim.inventory["dead-letter-topic"]["onDelete"]) == (True, "Delete")

    retire(claim)

    assert gcp.cloud.kinds() == []


def test_dead_letters_that_outlived_their_queue_are_named_by_orphans(world, tmp_path):
    claim = world.up(queue(deadLetterAfter=5))
    name, lost = cloud_name(claim), claim.part("queue")
    retire(claim)
    world.cloud.remove(lost)
    world.up(queue())

    assert f"{name}-dead" in listings.orphans(tmp_path, world).stderr
    claim = world.add(queue(deadLetterAfter=5)).settle()
    assert claim.inventory["dead-letter"]["owned"] and not created(claim, "dead-letter")


def test_a_lost_one_is_made_again_once_its_record_is_removed(world):
    claim = _lost_between_claims(world)
    recorded = tags(claim)
    retire(claim)

    del recorded["holdfast-has-dead-letter"]

    assert dead_lettering(world.up(queue(deadLetterAfter=5)))

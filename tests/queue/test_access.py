"""Receiving and sending are separate rights, each granted, shared and revoked alone."""

import json

import pytest

from function.api import names
from function.api.errors import InvalidError
from function.claims import sharing
from function.kinds.registry import parse_claim
from function.rules.readiness import REVERT_SECONDS
from tests.day_two.steps import cloud_name
from tests.promises.steps import moments
from tests.queue.steps import may
from tests.world import World, bucket, cache, identity, queue, use
from tests.world.claims import KEY_ARN

RIGHTS = {"Read": (True, False), "Write": (False, True), "ReadWrite": (True, True)}


def rights(world):
    return bool(may(world, "receive")), bool(may(world, "send"))


def borrower(level):
    return identity(use(queue(), level, namespace="shop"), namespace="reports")


def share(level):
    return [{"namespace": "reports", "level": level}]


@pytest.mark.parametrize("after", RIGHTS)
@pytest.mark.parametrize("before", RIGHTS)
def test_a_change_of_level_never_interrupts_the_right_that_stays(world, before, after):
    store = world.add(queue())
    claim = world.up(identity(use(queue(), before)))
    assert rights(world) == RIGHTS[before]

    claim.edit(access=[use(queue(), after)])

    for _ in moments(world):
        assert all(
            now or not (was and will)
            for now, was, will in zip(rights(world), RIGHTS[before], RIGHTS[after], strict=True)
        )
        assert not claim.ready or rights(world) == RIGHTS[after]
    assert claim.ready and world.users(store.ref)


def test_a_sender_cannot_reach_the_dead_letters(world):
    store = world.add(queue(deadLetterAfter=5))
    world.up(identity(use(queue(), "Write")))

    assert (may(world, "send"), may(world, "receive")) == ({cloud_name(store)}, set())


@pytest.mark.parametrize(("level", "encrypts"), [("Read", False), ("Write", True)])
def test_the_key_is_granted_through_sqs_alone(level, encrypts):
    claim = World("aws", aws={"kmsKeyArn": KEY_ARN}).up(queue(), identity(use(queue(), level)))

    [statement] = json.loads(claim.asked("key/")["policy"])["Statement"]
    assert statement["Action"] == ["kms:Decrypt", *(["kms:GenerateDataKey"] if encrypts else [])]
    assert statement["Condition"] == {"StringEquals": {"kms:ViaService": ["sqs.eu-west-1.amazonaws.com"]}}


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        (use(bucket(), "Write"), "level Write is not available for a BucketClaim"),
        (use(cache(), "Write"), "level Write is not available for a CacheClaim"),
        (use(queue(), None), "a queue needs a level: Read, Write or ReadWrite"),
    ],
)
def test_write_alone_is_for_queues(entry, says):
    with pytest.raises(InvalidError, match=says):
        parse_claim(identity(entry))


@pytest.mark.parametrize("asked", RIGHTS)
@pytest.mark.parametrize("offered", RIGHTS)
def test_a_borrower_gets_what_is_both_asked_and_offered(world, offered, asked):
    world.up(queue(shareWith=share(offered)))

    claim = world.add(borrower(asked)).settle()

    given = tuple(map(min, RIGHTS[offered], RIGHTS[asked]))
    assert (rights(world), claim.ready) == (given, given == RIGHTS[asked])


@pytest.mark.parametrize(("before", "after"), [("Read", "Write"), ("Write", "Read")])
def test_a_share_that_is_turned_round_is_revoked(world, before, after):
    owner = world.add(queue(shareWith=share(before)))
    world.up(borrower(before))

    owner.edit(shareWith=share(after)).settle()

    assert rights(world) == (False, False)
    world.wait(REVERT_SECONDS)
    assert owner.ready


def _lowered_while_paused(world, level):
    owner = world.add(queue(shareWith=share("ReadWrite"), deadLetterAfter=5))
    paused = world.up(borrower("ReadWrite")).edit(annotations={names.PAUSED: "true"})
    return owner.edit(shareWith=share(level)).settle(), paused


@pytest.mark.parametrize("level", ["Read", "Write"])
def test_the_owner_is_unready_while_a_paused_borrower_keeps_either_right(world, level):
    owner, paused = _lowered_while_paused(world, level)

    assert owner.reason == "AccessNotRevoked"
    paused.edit(annotations={names.PAUSED: None}).settle()
    assert (owner.ready, rights(world)) == (True, RIGHTS[level])


def test_twin_without_the_search_it_is_green(world, monkeypatch):
    monkeypatch.setattr(sharing, "_is_under", lambda *_: False)

    assert (_lowered_while_paused(world, "Write")[0].ready, rights(world)) == (True, (True, True))


@pytest.mark.parametrize("key", ["queue-policy", "dead-letter-policy"])
def test_on_aws_the_queue_denies_that_right_and_leaves_the_other(aws, key):
    owner, paused = _lowered_while_paused(aws, "Write")

    _, denial = json.loads(owner.in_cloud(key)["policy"])["Statement"]

    assert denial["Action"] == ["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:ChangeMessageVisibility"]
    assert denial["Condition"] == {"ArnEquals": {"aws:PrincipalArn": [paused.status["outputs"]["roleArn"]]}}


def test_grants_that_an_orphaned_identity_left_go_though_its_successor_uses_no_queue(world):
    claim = world.up(queue(), identity(use(queue())))
    for part in claim.parts.values():
        del part["metadata"]["ownerReferences"]
    claim.delete()
    world.settle()
    assert rights(world) == (True, True)

    claim = world.add(identity())

    for _ in moments(world):
        assert not (claim.ready and any(rights(world)))
    assert (claim.ready, rights(world)) == (True, (False, False))


def test_an_identity_without_queues_never_asks_for_pubsubs_types(gcp):
    asked = gcp.up(bucket(), identity(use(bucket()))).response().requirements.resources.values()

    assert not [each for each in asked if "pubsub" in each.api_version], "their provider may not be installed"


def test_a_withdrawn_share_is_denied_though_the_dead_letter_queue_cannot_be_made(aws):
    owner = aws.add(queue(shareWith=share("Read")))
    aws.up(borrower("Read")).edit(annotations={names.PAUSED: "true"})
    aws.cloud.failing["dead-letter"] = "create failed: AccessDenied"
    owner.edit(deadLetterAfter=5).settle()

    owner.edit(shareWith=None).settle()

    statements = json.loads(owner.in_cloud("queue-policy")["policy"])["Statement"]
    assert "DenyWithdrawnShares" in [each["Sid"] for each in statements]


def test_a_held_sender_still_protects_the_queue_when_it_loses_the_right_to_receive(world):
    owner = world.add(queue(shareWith=share("ReadWrite")))
    world.up(borrower("ReadWrite")).edit(owner=None).settle()

    owner.edit(shareWith=share("Write")).settle()

    assert may(world, "send")
    assert world.users(owner.ref)

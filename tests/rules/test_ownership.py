from function.api import names
from function.rules.policies import Ownership
from tests.day_two.steps import tags as tags_in_cloud
from tests.rules.steps import left_by_a_stranger, with_permits
from tests.world import bucket, identity, use
from tests.world.cloud import without_record


def test_a_strangers_store_is_never_written_to_or_handed_out(world, storage):
    key = storage.__name__
    left_by_a_stranger(world, storage(), key, "someone-else")

    claim = world.add(storage()).settle()

    assert claim.state == ("Stalled", "NotOwned")
    assert claim.policies(key) == ("Observe",)
    assert world.cloud.writes == []
    assert claim.keys("binding/") == []
    assert "outputs" not in claim.status
    assert "writeConnectionSecretToRef" not in claim.part(key)["spec"]


def test_twin_taking_it_for_ours_overwrites_its_tags(world, monkeypatch):
    left_by_a_stranger(world, bucket(), "bucket", "someone-else")
    with_permits(monkeypatch, ownership=Ownership.OURS)

    claim = world.add(bucket()).settle()

    assert tags_in_cloud(claim, "bucket")[names.TAG_OWNER_ID] != "someone-else"


def test_an_untagged_store_gets_the_grace_period_and_the_tag_in_the_message_hands_it_over(world):
    left_by_a_stranger(world, bucket(), "bucket", None)
    claim = world.add(bucket()).settle()
    assert claim.state == ("Retrying", "NotOwned")
    world.wait(120)
    assert claim.state == ("Stalled", "NotOwned")
    assert world.cloud.writes == []

    key, value = next(word for word in claim.message.split() if "=" in word).split("=")
    tags_in_cloud(claim, "bucket")[key] = value

    assert claim.settle().ready


def test_a_store_handed_to_another_owner_is_kept_but_no_longer_written_to(world):
    claim = world.up(bucket())
    keys = [key for key in claim.parts if not key.startswith("binding/")]
    world.cloud.slow.add("bucket")

    tags_in_cloud(claim, "bucket")[names.TAG_OWNER_ID] = "someone-else"
    world.settle()

    assert claim.state == ("Stalled", "NotOwned")
    assert claim.keys() == sorted(keys)
    assert {claim.policies(key) for key in keys} == {("Observe",)}
    assert "owned" not in claim.inventory["bucket"]
    assert "outputs" not in claim.status


def test_a_store_that_loses_its_tags_stays_ours_and_gets_them_back(world):
    claim = world.up(bucket())
    tags = dict(tags_in_cloud(claim, "bucket"))

    tags_in_cloud(claim, "bucket").clear()
    world.settle()

    assert claim.ready
    assert tags_in_cloud(claim, "bucket") == tags


def test_no_identity_is_granted_a_strangers_store(world):
    left_by_a_stranger(world, bucket(), "bucket", "someone-else")
    world.add(bucket())

    claim = world.add(identity(use(bucket()))).settle()

    assert claim.keys("access/") == []
    assert claim.state == ("Retrying", "TargetMissing")


def test_the_environments_tags_win_over_the_claims(world):
    world.configure(tags={"cost-center": "4711"})

    claim = world.up(bucket(tags={"Cost-Center": "1", "tier": "gold"}))

    tags = without_record(tags_in_cloud(claim, "bucket"))
    assert {key: tags[key] for key in tags.keys() - set(names.OWNERSHIP_TAGS)} == {
        "cost-center": "4711",
        "tier": "gold",
    }
    assert set(names.OWNERSHIP_TAGS) <= tags.keys()
    assert "Cost-Center" in claim.response().results[0].message

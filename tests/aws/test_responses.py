"""Whole responses. If one changes on purpose, read the difference and run pytest with --snapshot-update."""

from google.protobuf.json_format import MessageToDict

from function.cli.yaml_text import dump
from tests.world import World, armed, bucket, database


def whole(response):
    return dump([MessageToDict(response)], sort_keys=True)


def test_a_new_bucket_gets_its_store_alone(snapshot):
    """The name may be somebody else's: no Update, no settings, no Secret and no outputs until it is ours."""
    assert whole(World("aws").add(bucket()).response()) == snapshot


def test_an_armed_database_that_loses_its_environment_is_kept_whole_and_disarmed(snapshot):
    """Protection is back and Delete is gone, but onDelete stays Delete until that has been observed."""
    world = World("aws")
    claim = world.up(armed(database()))
    world.delete_environment()
    assert whole(claim.response()) == snapshot

"""Reusing results must never show: a world ends where it would have without, and a patch takes effect."""

import pytest

from function import fn
from tests.world import CLOUDS, World, bucket, database, identity, recall, use


def story(cloud):
    world = World(cloud)
    store = world.up(database(passwordSecretRef=world.password()))
    user = world.up(identity(use(store.manifest)))
    world.password("another-of-20-characters")
    store.settle()
    world.configure(tags={"tier": "gold"})
    user.reconcile()
    return world.objects, world.cloud.resources, world.cloud.writes, user.response()


@pytest.mark.parametrize("cloud", CLOUDS)
def test_a_story_ends_alike_when_first_told_when_recalled_and_without_reuse(cloud):
    first, recalled = story(cloud), story(cloud)
    recall.enabled = False

    assert first == recalled == story(cloud)


def test_a_response_is_not_reused_once_an_object_that_it_looked_up_has_changed(aws):
    claim = aws.up(bucket())
    assert claim.reconcile().phase == "Ready"

    aws.delete_environment()

    assert claim.reconcile().phase != "Ready"


def test_a_patch_is_seen_where_a_result_could_have_been_reused(monkeypatch):
    World().up(bucket())
    monkeypatch.setattr(fn, "run", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        World().up(bucket())


def test_twin_with_reuse_left_on_the_patch_goes_unseen(monkeypatch):
    World().up(bucket())
    monkeypatch.setattr(fn, "run", lambda *_: 1 / 0)
    recall.enabled = True

    assert World().up(bucket()).phase == "Ready"


def test_a_cached_step_runs_again_under_each_patch(monkeypatch):
    settings = {"size": "small"}
    step = recall.once(lambda: settings["size"])
    before = step()

    monkeypatch.setitem(settings, "size", "large")
    under_the_patch = step()
    recall.patch = None

    assert (before, under_the_patch, step()) == ("small", "large", "small")

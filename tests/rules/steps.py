"""Things that happen to a claim behind its back."""

from dataclasses import replace

from function.api import names
from function.claims import compose
from function.claims.stages import permits
from function.rules import readiness
from tests.day_two.steps import tags as tags_in_cloud
from tests.world.cloud import address


def left_by_a_stranger(world, manifest, key, owner_id):
    """Put a store under the name that a claim will want, with another owner id or none. Return the store."""
    earlier = world.up(manifest)
    store, tags = earlier.in_cloud(key), tags_in_cloud(earlier, key)
    earlier.delete()
    world.settle()
    tags.clear()
    tags.update({"team": "other", **({names.TAG_OWNER_ID: owner_id} if owner_id else {})})
    world.cloud.writes.clear()
    return store


def delete_in_console(claim, key):
    del claim.world.cloud.resources[address(claim.part(key))]


def without_rule(monkeypatch, name):
    """Remove one readiness rule."""
    rule = getattr(readiness, name)
    for form, rules in readiness.RULES.items():
        monkeypatch.setitem(readiness.RULES, form, tuple(each for each in rules if each is not rule))


def with_permits(monkeypatch, **changes):
    """Override what the permit stage decides for every store."""

    def permit(slots, context, armed):
        given = permits.permit(slots, context, armed=armed)
        return {s.key: replace(given[s.key], **changes) if s.is_data else given[s.key] for s in slots}

    monkeypatch.setattr(compose, "permit", permit)


def ticks(claim, count=12):
    """Yield after each reconcile of a claim, before the providers have seen it."""
    for _ in range(count):
        claim.reconcile()
        yield claim
        claim.world.controllers()

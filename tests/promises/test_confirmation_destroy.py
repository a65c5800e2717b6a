"""The platform team's consent to destroy is for the data, not only for the claim that names it."""

import pytest

from function.api.cloud import matches
from function.claims.stages import arming
from tests.promises.steps import import_of, retire
from tests.world import armed


def destroyed_under_another_name(world, storage, allowed, how="storageName"):
    """Say whether deleting an armed `tmp-2` destroys the data that it names."""
    world.configure(allowDestroy=allowed)
    if how == "importName":
        claim = import_of(world, storage(), lambda **spec: armed(storage("tmp-2", **spec)), management="Full")
    else:
        retire(world.up(storage("invoices")))
        claim = world.up(armed(storage("tmp-2", storageName="invoices")))
    assert claim.phase == "Ready", claim.message
    part, said = claim.part(storage.__name__), claim.message
    retire(claim)
    return world.cloud.of(part) is None, said


@pytest.mark.parametrize(("how", "name"), [("storageName", "invoices"), ("importName", "legacy")])
def test_consent_to_destroy_must_cover_the_datas_own_name(world, storage, how, name):
    destroyed, said = destroyed_under_another_name(world, storage, ["shop/tmp-*"], how)

    assert not destroyed
    assert f"a match for shop/{name} in the environment's allowDestroy" in said


def test_consent_to_both_names_destroys_it(world, storage):
    assert destroyed_under_another_name(world, storage, ["shop/tmp-*", "shop/invoices"])[0]


def test_twin_with_only_the_claims_name_checked_other_data_is_destroyed(world, storage, monkeypatch):
    monkeypatch.setattr(arming, "matches", lambda _, globs: matches("shop/tmp-2", globs))

    assert destroyed_under_another_name(world, storage, ["shop/tmp-*"])[0]

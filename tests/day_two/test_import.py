"""An existing store is taken on without a write, and changed only once it is handed to `Full`."""

import copy
import json

import pytest

from function.api import names
from function.claims.stages import slots
from function.claims.store import ownership
from function.objects.paths import dig
from tests.day_two.steps import GRACE, grants, hand_over, imported, legacy, policies, store, tags
from tests.world import armed, bucket, cache, database, identity, use
from tests.world.cloud import kind_of


def test_an_import_waits_for_its_tag_and_then_serves_without_a_write(world, storage):
    legacy(world, storage())
    claim = world.add(storage(importName="legacy")).settle()
    assert (claim.state, claim.keys("binding/")) == (("Retrying", "NotOwned"), [])

    hand_over(claim)

    assert claim.ready
    assert "legacy" in claim.status["outputs"].values()
    assert claim.secret["provider"] == world.provider
    assert (policies(claim), world.cloud.writes) == ({"Observe"}, [])


def test_twin_without_the_observing_default_an_import_rewrites_the_store(world, storage, monkeypatch):
    monkeypatch.setattr("function.claims.store.writers.told_to_observe", lambda *_: False)

    assert tags(imported(world, storage))["owner"] == "payments"


def test_an_identity_is_granted_an_observed_import(world):
    claim = imported(world, bucket)

    world.up(identity(use(claim.manifest)))

    assert grants(world, "legacy")


def test_full_makes_the_changes_that_observing_listed(world, storage):
    claim = imported(world, storage)
    listed = claim.status["wouldChange"]
    assert any(change.endswith("owner: (none) -> payments") for change in listed), listed

    claim.edit(management="Full").settle()

    assert claim.ready
    assert (tags(claim)["owner"], policies(claim) & {"Update", "Delete"}) == ("payments", {"Update"})
    assert "wouldChange" not in claim.status
    assert "wouldChange" not in claim.edit(management="Observe").settle().status, "nothing is left to change"


def test_a_database_that_full_would_shrink_says_so_first(world):
    legacy(world, database(size="large", highAvailability=True, backupRetentionDays=30))

    claim = hand_over(world.add(database(importName="legacy")).settle())

    listed = "\n".join(claim.status["wouldChange"])
    assert "30 -> 7" in listed
    assert ("instanceClass" if world.provider == "aws" else "tier") in listed
    assert ("multiAz" if world.provider == "aws" else "availabilityType") in listed


def test_tags_and_settings_that_full_would_add_are_listed(aws):
    listed = imported(aws, bucket).status["wouldChange"]

    assert "bucket: tagsAll.owner: (none) -> payments" in listed
    assert not any("team" in change for change in listed), "another system's tag stays"
    assert "public-access-block: would be created" in listed


@pytest.mark.parametrize("management", ["Observe", "Full"])
def test_an_import_of_a_name_that_does_not_exist_creates_nothing(world, storage, management):
    claim = world.add(storage(importName="typo", management=management)).settle()
    world.wait(GRACE)

    assert (claim.state, world.cloud.resources) == (("Stalled", "Missing"), {})


def test_twin_if_an_import_could_create_a_typo_would_be_an_empty_green_store(world, monkeypatch):
    monkeypatch.setattr("function.claims.context.Context.must_exist", False)

    assert world.add(bucket(importName="typo", management="Full")).settle().ready


def _import_with_another_key(world):
    field = {"aws": "kmsKeyId", "gcp": "encryptionKeyName"}[world.provider]
    key = {
        "aws": {"kmsKeyArn": "arn:aws:kms:eu-west-1:111122223333:key/ours"},
        "gcp": {"kmsKeyName": "projects/shop-prod/locations/europe-west1/keyRings/r/cryptoKeys/ours"},
    }
    world.configure(**{world.provider: key[world.provider]})
    return imported(world, database, {field: "theirs"}, management="Full")


def test_create_only_fields_are_never_sent_for_an_import(world):
    claim = _import_with_another_key(world)

    assert claim.ready
    create_only = kind_of(claim.part("database")).immutable
    assert [path for path in create_only if dig(claim.asked("database"), path) is not None] == []


def test_twin_with_create_only_fields_every_update_is_refused(world, monkeypatch):
    monkeypatch.setattr(slots, "_without_create_only", lambda part: part)

    assert _import_with_another_key(world).state == ("Stalled", "ReplacementRefused")


def test_unmanaged_settings_are_left_as_they_are(aws):
    claim = imported(aws, bucket, management="Full", unmanaged=["policy", "lifecycle", "encryption"])

    assert claim.ready
    assert aws.cloud.kinds() == [
        "Bucket",
        "BucketOwnershipControls",
        "BucketPublicAccessBlock",
        "BucketVersioning",
    ]


def test_an_expiry_is_listed_while_observing_and_needs_confirming_for_full(world):
    claim = imported(world, bucket, expireAfterDays=30)
    assert claim.ready
    assert any("lifecycle" in change for change in claim.status["wouldChange"])

    assert claim.edit(management="Full").settle().state == ("Stalled", "ExpiryNotConfirmed")
    assert world.cloud.writes == []

    assert claim.edit(annotations={names.CONFIRM_EXPIRY: "30"}).settle().ready


def test_an_observed_import_cannot_be_armed(world, storage):
    legacy(world, storage())
    claim = hand_over(world.add(armed(storage(importName="legacy"))).settle())
    assert (claim.status["onDelete"], "management: Full" in claim.message) == ("Retain", True)

    claim.delete()
    world.settle()

    assert world.cloud.writes == []


def test_an_instance_with_no_managed_secret_stalls_with_instructions(aws):
    claim = imported(aws, database, {"masterUserSecret": []})

    assert claim.state == ("Stalled", "Unreachable")
    assert "--db-instance-identifier legacy --manage-master-user-password" in claim.message

    claim.edit(passwordSecretRef=aws.password("theirs")).settle()
    assert (claim.ready, claim.secret["password"], aws.cloud.writes) == (True, "theirs", [])


def test_full_never_turns_on_a_managed_secret_under_the_application(aws):
    aws.cloud.slow.add("database")

    claim = imported(aws, database, {"masterUserSecret": []}, management="Full")

    assert "Update" in claim.policies("database")
    assert "manageMasterUserPassword" not in claim.asked("database")


@pytest.mark.parametrize(
    ("shown", "advice"),
    [({"userGroupIds": []}, "passwordSecretRef"), ({"clusterEnabled": True}, "cluster mode")],
)
def test_a_cache_that_holdfast_cannot_log_in_to_stalls_with_instructions(aws, shown, advice):
    claim = imported(aws, cache, shown)

    assert (claim.state, advice in claim.message) == (("Stalled", "Unreachable"), True)


def test_an_import_under_the_wrong_engine_is_held_before_any_secret(world):
    legacy(world, database())
    claim = hand_over(
        world.add(
            database(importName="legacy", engine="mysql", version="8.0", passwordSecretRef=world.password())
        ).settle()
    )

    assert (claim.phase, claim.keys("binding/")) == ("Stalled", [])
    assert "postgres" in claim.message.lower()


@pytest.mark.parametrize(
    ("disk", "in_force", "ceiling"),
    [(20, 0, 100), (95, 0, 190), (100, 0, 200), (500, 0, 1000), (50, 100, 100), (100, 100, 200)],
)
def test_a_new_storage_ceiling_is_always_a_tenth_above_the_imported_disk(aws, disk, in_force, ceiling):
    claim = imported(aws, database, {"allocatedStorage": disk, "maxAllocatedStorage": in_force})

    assert claim.asked("database")["maxAllocatedStorage"] == ceiling


def _import_from_another_team(world, storage, **spec):
    theirs = world.up(storage())
    name = theirs.inventory[storage.__name__]["cloudName"]
    before = copy.deepcopy(store(theirs))
    world.configure(allowDestroy=["*"])
    claim = world.add(armed(storage(namespace="blog", importName=name, **spec)))
    world.add(identity(use(claim.manifest), namespace="blog")).settle()
    world.wait(GRACE)
    return claim, name, store(theirs) == before


@pytest.mark.parametrize("management", ["Observe", "Full"])
def test_another_team_cannot_import_a_store(world, storage, management):
    claim, name, intact = _import_from_another_team(world, storage, management=management)

    assert claim.state == ("Stalled", "NotOwned")
    assert (intact, policies(claim), grants(world, name)) == (True, {"Observe"}, [])
    assert "outputs" not in claim.status
    assert [ref for ref in world.objects if (ref.kind, ref.namespace) == ("Secret", "blog")] == []


def test_nobody_can_import_an_untagged_store(world, storage):
    legacy(world, storage())
    claim = world.add(storage(importName="legacy", management="Full"))
    world.add(identity(use(claim.manifest))).settle()
    world.wait(GRACE)

    assert (claim.state, grants(world, "legacy")) == (("Stalled", "NotOwned"), [])
    assert "legacy" not in json.dumps(world.cloud.writes)


def test_twin_without_the_owner_tag_another_team_reads_the_bucket(world, monkeypatch):
    legacy(world, bucket())
    monkeypatch.setattr("function.claims.context.ownership", lambda *_, **__: ownership.Ownership.OURS)

    claim = world.add(bucket(namespace="blog", importName="legacy"))
    world.up(identity(use(claim.manifest), namespace="blog"))

    assert grants(world, "legacy")

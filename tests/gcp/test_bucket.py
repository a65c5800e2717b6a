"""A BucketClaim on Cloud Storage."""

from dataclasses import replace

import pytest

from function.api import names
from function.claims.stages import permits
from function.kinds.bucket import gcp as storage
from function.resources.irreversible import EXPIRY, OLD_VERSIONS
from tests.day_two.steps import imported
from tests.gcp.steps import KEY, left_behind, members
from tests.world import bucket, identity, use

STRANGER = 999999999999


def deletions(store):
    return [rule["condition"] for rule in store["lifecycleRule"] if rule["action"]["type"] == "Delete"]


def rule(action="Delete", **condition):
    return {"action": {"type": action}, "condition": condition}


def test_a_bucket_is_private_versioned_and_can_be_undeleted(world):
    claim = world.up(bucket())
    asked, name = claim.asked("bucket"), claim.inventory["bucket"]["cloudName"]

    assert {field: value for field, value in asked.items() if field != "labels"} == {
        "project": "shop-prod",
        "location": "EUROPE-WEST1",
        "uniformBucketLevelAccess": True,
        "publicAccessPrevention": "enforced",
        "versioning": {"enabled": True},
        "softDeletePolicy": {"retentionDurationSeconds": 604800},
        "lifecycleRule": [rule("AbortIncompleteMultipartUpload", age=7, withState="ANY")],
        "forceDestroy": False,
    }
    assert claim.secret == {"type": "gcs", "provider": "gcp", "bucket": name, "region": "europe-west1"}
    assert claim.status["outputs"] == {"bucket": name, "region": "europe-west1", "url": f"gs://{name}"}


def test_versioning_is_turned_off_in_so_many_words(world):
    claim = world.up(bucket()).edit(versioning=False).settle()

    assert claim.asked("bucket")["versioning"] == {"enabled": False}


def test_a_preview_leaves_no_soft_deleted_data_to_pay_for(world):
    world.configure(ephemeral=True)

    assert world.up(bucket()).asked("bucket")["softDeletePolicy"] == {"retentionDurationSeconds": 0}


def test_a_bucket_needs_the_project_number(world):
    world.configure(gcp={"projectNumber": None})

    claim = world.add(bucket()).settle()

    assert (claim.reason, claim.parts) == ("InvalidEnvironment", {})
    assert "gcp.projectNumber" in claim.message


def test_expiring_objects_does_not_purge_their_old_versions(world):
    claim = world.up(bucket(expireAfterDays=30, expireOldVersionsAfterDays=90))

    assert deletions(claim.in_cloud("bucket")) == [
        {"age": 30, "withState": "LIVE"},
        {"daysSinceNoncurrentTime": 90, "withState": "ARCHIVED"},
    ]


def test_a_removed_expiry_is_waited_for_until_the_cloud_has_dropped_it(world):
    claim = world.up(bucket(expireAfterDays=30))
    world.cloud.slow.add("bucket")

    assert claim.edit(expireAfterDays=None).settle().phase == "Updating"

    world.cloud.slow.clear()
    assert (claim.settle().ready, deletions(claim.in_cloud("bucket"))) == (True, [])


@pytest.mark.parametrize(
    ("rules", "expiries"),
    [
        ([rule(age=30, withState="LIVE", sendAgeIfZero=True, matchesPrefix=[])], {EXPIRY: 30}),
        ([rule(age=30)], {EXPIRY: 30, OLD_VERSIONS: 30}),
        ([rule(age=30, withState="ARCHIVED"), rule(daysSinceNoncurrentTime=9)], {OLD_VERSIONS: 9}),
        ([rule(age=30, matchesPrefix=["tmp/"])], {}),
        ([rule(daysSinceNoncurrentTime=9, numNewerVersions=3)], {}),
        ([rule("SetStorageClass", age=30), rule("AbortIncompleteMultipartUpload", age=7)], {}),
        ([{}, {"action": None, "condition": "?"}], {}),
    ],
)
def test_only_a_rule_that_deletes_everything_of_an_age_counts_as_an_expiry(rules, expiries):
    assert storage.BUCKET.levels({"lifecycleRule": rules}.get) == expiries


def _object_deleted_by_hand(world, days=30):
    claim = world.up(bucket(expireAfterDays=30))
    claim.delete_part("bucket")
    world.controllers()
    return claim.edit(expireAfterDays=days).settle()


def test_an_expiry_in_force_needs_no_confirmation_when_the_object_is_made_again(world):
    assert _object_deleted_by_hand(world).ready


def test_a_shorter_one_does(world):
    assert _object_deleted_by_hand(world, days=1).reason == "ExpiryNotConfirmed"


def test_twin_written_to_before_it_is_read_the_bucket_takes_it_unconfirmed(world, monkeypatch):
    decide = permits._store_permit
    monkeypatch.setattr(permits, "_store_permit", lambda *a, **k: replace(decide(*a, **k), unread=False))

    assert _object_deleted_by_hand(world, days=1).ready


def test_a_key_is_waited_for_and_is_removed_by_leaving_out_its_whole_block(world):
    claim = world.up(bucket())
    world.cloud.slow.add("bucket")
    world.configure(gcp={"kmsKeyName": KEY})
    assert claim.settle().phase == "Updating"
    world.cloud.slow.clear()
    assert claim.settle().in_cloud("bucket")["encryption"] == {"defaultKmsKeyName": KEY}

    world.configure()
    claim.settle()
    assert "encryption" not in claim.asked("bucket")

    # The provider reads into the status it has, so a removed block stays there for ever.
    claim.part("bucket")["status"]["atProvider"]["encryption"] = {"defaultKmsKeyName": KEY}
    assert claim.reconcile().ready


def _squatted(world):
    """Somebody has made a bucket of our name in their own project, and copied our labels."""
    left_behind(world, bucket(), "bucket")["projectNumber"] = STRANGER
    claim = world.add(bucket(versioning=False))
    world.add(identity(use(bucket())))
    return claim.settle()


def test_a_strangers_bucket_with_our_labels_is_never_written_to_output_or_granted(world):
    claim = _squatted(world)

    assert (claim.state, claim.policies("bucket")) == (("Stalled", "NotOwned"), ("Observe",))
    assert f"projectNumber {STRANGER}" in claim.message
    assert names.TAG_OWNER_ID not in claim.message, "no label can make it ours"
    assert (claim.keys(), "outputs" in claim.status) == (["bucket"], False)
    assert not [address for _, address in world.cloud.writes if address[1].startswith("Bucket")]


def test_twin_going_by_the_label_alone_hands_it_to_the_application(world, monkeypatch):
    for module in ("context", "store.ownership"):
        monkeypatch.setattr(f"function.claims.{module}.is_elsewhere", lambda *_: False)

    assert _squatted(world).ready
    assert "roles/storage.objectUser" in dict(members(world))


@pytest.mark.parametrize("labels", [{}, {"effectiveLabels": {}}], ids=["copied", "none"])
@pytest.mark.parametrize("ephemeral", [False, True])
def test_a_bucket_that_was_ours_is_given_up_once_a_stranger_has_its_name(world, labels, ephemeral):
    world.configure(ephemeral=ephemeral)
    claim = world.up(bucket(deletionPolicy="Delete"))
    world.cloud.slow.add("bucket")

    claim.in_cloud("bucket").update(projectNumber=STRANGER, **labels)

    assert (claim.settle().reason, claim.policies("bucket")) == ("NotOwned", ("Observe",))
    assert (claim.asked("bucket")["forceDestroy"], "outputs" in claim.status) == (False, False)


def test_our_own_project_number_is_recognised_though_it_arrives_as_a_float(world):
    left_behind(world, bucket(), "bucket")["projectNumber"] = 123456789012.0

    assert world.up(bucket()).policies("bucket") == ("Observe", "Update")


HAND_MADE = {
    "location": "EU",
    "storageClass": "NEARLINE",
    "cors": [{"origin": ["https://shop.example"]}],
    "retentionPolicy": {"retentionPeriod": 86400},
}


def _taken_over(world):
    claim = imported(world, bucket, HAND_MADE).edit(management="Full").settle()
    return claim, {field: claim.in_cloud("bucket").get(field) for field in HAND_MADE}


def test_an_import_keeps_what_no_claim_can_state(world):
    claim, kept = _taken_over(world)

    assert (claim.ready, kept, claim.secret["region"]) == (True, HAND_MADE, "eu")
    assert "softDeletePolicy" not in claim.asked("bucket")


def test_twin_merely_left_out_those_settings_are_reset(world, monkeypatch):
    monkeypatch.setattr("function.claims.compose.keeping", lambda part, *_: part)

    assert _taken_over(world)[1]["cors"] is None


def test_an_import_lists_the_rules_and_the_key_that_full_would_remove(world):
    theirs = {"lifecycleRule": [rule("SetStorageClass", age=30)], "encryption": {"defaultKmsKeyName": KEY}}

    changes = " ".join(imported(world, bucket, theirs).status["wouldChange"])

    assert "lifecycleRule: " in changes
    assert f"encryption.defaultKmsKeyName: {KEY} -> (none)" in changes


def test_unmanaged_settings_are_neither_listed_nor_changed(world):
    theirs = {"lifecycleRule": [rule(age=400)], "encryption": {"defaultKmsKeyName": KEY}}
    claim = imported(world, bucket, theirs, unmanaged=["lifecycle", "encryption", "policy"])
    assert all("effectiveLabels" in change for change in claim.status["wouldChange"])

    claim.edit(management="Full").settle()

    assert claim.ready
    assert {field: claim.in_cloud("bucket")[field] for field in theirs} == theirs

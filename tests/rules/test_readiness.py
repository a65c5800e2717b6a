import pytest

from function.api import names
from function.cli.simulation.cluster import set_condition
from tests.rules.steps import without_rule
from tests.world import bucket, cache, database, identity, use


def _condition(type_, status, reason="Because", **more):
    return lambda claim: set_condition(claim.part("database"), 0, type_, status, reason, **more)


def _metadata(**fields):
    return lambda claim: claim.part("database")["metadata"].update(fields)


def _annotated(name, value):
    return lambda claim: claim.part("database")["metadata"]["annotations"].update({name: value})


def _shown(**fields):
    return lambda claim: claim.part("database")["status"]["atProvider"].update(fields)


FAULTS = {
    "terminating": ("_staying", _metadata(deletionTimestamp="2027-01-01T00:00:00Z")),
    "paused": ("_running", _annotated(names.PAUSED, "true")),
    "async failure": ("_without_error", _condition("LastAsyncOperation", False, message="boom")),
    "not ready": ("_available", _condition("Ready", False)),
    "sync unknown": ("_available", _condition("Synced", "Unknown")),
    "old generation": ("_current", _metadata(generation=99)),
    "old digest": ("_applied", _annotated(names.DIGEST, "0")),
    "stopped": ("_serving", _shown(status="stopped")),
    "modifying": ("_serving", _shown(status="modifying")),
    "old class": ("_as_asked", _shown(instanceClass="db.t2.micro")),
    "unprotected": ("_as_asked", _shown(deletionProtection=False)),
}


@pytest.mark.parametrize(("rule", "fault"), FAULTS.values(), ids=FAULTS)
def test_each_rule_alone_stands_between_a_fault_and_a_false_green(aws, monkeypatch, rule, fault):
    claim = aws.up(database())
    fault(claim)
    if rule == "_staying":
        # A terminating store is also re-rendered, which would hide what this rule does.
        claim.reconcile()
        aws.cloud.cluster.mark(claim.part("database"), "Synced", True, "ReconcileSuccess")

    def phase():
        return claim.response().desired.composite.resource["status"]["phase"]

    assert phase() != "Ready"
    without_rule(monkeypatch, rule)
    assert phase() == "Ready"


def test_the_order_of_conditions_does_not_matter(aws):
    claim = aws.up(database())
    conditions = claim.part("database")["status"]["conditions"]

    conditions.reverse()

    assert claim.reconcile().ready


EDITS = [
    (bucket, {"versioning": False}),
    (bucket, {"expireAfterDays": 400}),
    (bucket, {"expireAfterDays": None}),
    (bucket, {"owner": "billing"}),
    (bucket, {"tags": {"tier": "gold"}}),
    (cache, {"size": "medium"}),
    (cache, {"owner": "billing"}),
    (database, {"size": "medium"}),
    (database, {"version": "17", "annotations": {names.CONFIRM_UPGRADE: "17"}}),
    (database, {"storageGB": 50}),
    (database, {"highAvailability": True}),
    (database, {"backupRetentionDays": 14}),
]


@pytest.mark.parametrize(("make", "edit"), EDITS, ids=[f"{make.__name__}-{edit}" for make, edit in EDITS])
def test_an_edit_is_unready_until_the_cloud_shows_it(world, make, edit):
    claim = world.up(make(expireAfterDays=90) if make is bucket else make())
    world.cloud.slow.add("")

    assert claim.edit(**edit).settle().phase == "Updating"

    world.cloud.slow.clear()
    assert claim.settle().ready


def test_a_new_trust_policy_is_unready_until_the_cloud_shows_it(aws):
    claim = aws.up(identity())
    aws.cloud.slow.add("")

    assert claim.edit(serviceAccount={"name": "other"}).settle().phase == "Updating"
    assert "assumeRolePolicy" in claim.message


def test_a_cloud_that_is_ahead_has_nothing_to_wait_for_and_is_not_sent_back(aws):
    claim = aws.up(database(version="16", storageGB=50))
    claim.in_cloud("database").update(engineVersionActual="17.2", allocatedStorage=200)
    aws.cloud.slow.add("")
    aws.settle()
    aws.cloud.slow.clear()

    assert claim.edit(storageGB=20).settle().ready
    assert "engineVersion" not in claim.asked("database")
    assert claim.asked("database")["maxAllocatedStorage"] > 200


def test_a_removed_tag_that_the_provider_still_shows_is_no_reason_to_wait(aws):
    claim = aws.up(bucket(tags={"tier": "gold"}))
    aws.cloud.slow.add("")

    assert claim.edit(tags=None).settle().ready


def test_a_rotated_password_is_unready_until_the_secret_has_it(aws):
    claim = aws.up(database(passwordSecretRef=aws.password("first-pass")))
    digest = claim.part("binding/")["metadata"]["annotations"][names.DIGEST]

    aws.password("second-pass")

    assert claim.reconcile().phase == "Updating"
    assert claim.settle().phase == "Ready"
    assert claim.secret["password"] == "second-pass"
    assert claim.part("binding/")["metadata"]["annotations"][names.DIGEST] == digest, (
        "it must not hash a password"
    )


def test_a_usage_counts_only_once_it_protects(world):
    claim = world.up(bucket(), identity(use(bucket())))

    set_condition(claim.part("access/bucket/invoices/usage/"), 0, "Ready", False, "Creating")

    assert not claim.reconcile().ready


def test_a_part_that_no_provider_attends_to_names_the_provider_config(world):
    world.configure(**{world.provider: {"providerConfig": "defualt"}})
    world.cloud.frozen.add("")
    claim = world.add(bucket()).settle()

    world.wait(299)
    assert claim.phase == "Provisioning"
    world.wait(1)

    assert claim.state == ("Stalled", "Unattended")
    assert '"defualt"' in claim.message

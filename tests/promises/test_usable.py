"""A storage claim is Ready only if a pod can use the store, and otherwise says why not."""

import pytest

from function.claims import context, hold
from function.claims.stages import recording
from function.rules import decide, grace, readiness
from function.rules.policies import Ownership
from tests.day_two.steps import cloud_name, store
from tests.promises.steps import import_of, moments
from tests.world import bucket, cache, database, identity, use
from tests.world.claims import KEY_ARN


def taken_back(world, manifest, key, **edit):
    """Undo an edit while the cloud is applying it, and still shows the old values."""
    claim = world.up(manifest)
    world.cloud.slow.add(key)
    assert claim.edit(**edit).settle().phase == "Updating"
    return claim.edit(**dict.fromkeys(edit)).settle()


@pytest.mark.parametrize("storage", [cache, database])
def test_a_resize_that_is_taken_back_is_unready_until_the_cloud_has_settled(world, storage):
    claim = taken_back(world, storage(), storage.__name__, size="large")
    world.wait(readiness.REVERT_SECONDS)
    assert claim.phase == "Updating"

    world.cloud.slow.clear()

    assert claim.settle().ready


def test_a_setting_without_tags_is_given_time_instead(aws):
    claim = taken_back(aws, bucket(), "versioning", versioning=False)
    assert (claim.phase, "taken back" in claim.message) == ("Updating", True)

    aws.wait(readiness.REVERT_SECONDS)

    assert claim.ready


@pytest.mark.parametrize("storage", [cache, database])
def test_twin_without_a_receipt_it_is_ready_early(world, storage, monkeypatch):
    monkeypatch.setattr(recording, "_marked_if_reverted", lambda part, *_: part)

    assert taken_back(world, storage(), storage.__name__, size="large").ready


def switched_over(aws):
    claim = aws.up(database())
    aws.cloud.slow.add("database")
    store(claim).update(identifier=f"{cloud_name(claim)}-old1", address="orders-old1.rds.example")
    return claim


def demoted(gcp):
    claim = gcp.up(database())
    gcp.cloud.slow.add("database")
    store(claim).update(instanceType="READ_REPLICA_INSTANCE", masterInstanceName="shop-prod:orders-dr")
    return claim


def test_the_instance_that_a_switchover_left_behind_is_never_published(aws):
    claim = switched_over(aws)

    for _ in moments(aws):
        assert "old1" not in str([claim.secret, claim.status.get("outputs")])

    assert (claim.state, claim.policies("database")) == (("Stalled", "NotServing"), ("Observe",))
    assert "blue/green" in claim.message


@pytest.mark.parametrize("backups", [True, False])
def test_a_demoted_primary_says_that_it_is_a_replica(gcp, backups):
    claim = demoted(gcp)
    store(claim)["settings"]["backupConfiguration"]["enabled"] = backups

    assert (claim.settle().state, claim.policies("database")) == (("Stalled", "NotServing"), ("Observe",))
    assert "read replica of shop-prod:orders-dr" in claim.message

    store(claim).update(instanceType="CLOUD_SQL_INSTANCE")
    gcp.cloud.slow.clear()
    assert claim.settle().ready


def test_twin_taken_for_fit_both_are_green(aws, gcp, monkeypatch):
    real = context.ownership

    def fit(*args, **more):
        return Ownership.OURS if (found := real(*args, **more)) is Ownership.UNFIT else found

    monkeypatch.setattr(context, "ownership", fit)

    claim = switched_over(aws).settle()
    assert (claim.ready, claim.secret["host"]) == (True, "orders-old1.rds.example")
    assert demoted(gcp).settle().ready


def test_an_imported_rds_replica_is_ready_and_says_what_it_is(aws):
    claim = import_of(aws, database(), database)
    store(claim)["replicateSourceDb"] = "primary"

    assert (claim.settle().ready, "is a read replica of primary" in claim.message) == (True, True)


@pytest.mark.parametrize("same_region", [True, False])
def test_a_key_in_another_region_is_refused(world, storage, same_region):
    if world.provider == "aws":
        key = {"kmsKeyArn": KEY_ARN if same_region else KEY_ARN.replace("eu-west-1", "us-east-1")}
    else:
        region = "europe-west1" if same_region else "us-east1"
        key = {"kmsKeyName": f"projects/shop-prod/locations/{region}/keyRings/prod/cryptoKeys/data"}
    world.configure(**{world.provider: key})

    claim = world.add(storage()).settle()

    if same_region:
        assert claim.ready
    else:
        assert (claim.state, world.cloud.resources) == (("Stalled", "InvalidEnvironment"), {})
        assert "us-east" in claim.message


@pytest.mark.parametrize("first", ["postgres", None])
def test_an_rds_import_publishes_the_database_that_its_claim_names(aws, first):
    claim = import_of(aws, database(), database, databaseName="ledger")
    store(claim)["dbName"] = first

    assert (claim.settle().ready, claim.secret["database"]) == (True, "ledger")
    assert "/ledger?" in claim.secret["uri"]


def test_a_cloud_sql_import_without_that_database_is_refused(gcp):
    claim = import_of(gcp, database(), database, databaseName="ledger")

    assert (claim.phase, claim.keys("binding/")) == ("Stalled", [])
    assert 'has no database "ledger"' in claim.message


@pytest.mark.parametrize("storage", [cache, database])
def test_a_new_claim_with_a_typo_shows_its_phase_and_the_cause(world, storage):
    claim = world.add(storage(size="smal")).settle()

    assert (claim.status["phase"], claim.ready, claim.parts) == ("Stalled", False, {})
    assert "smal" in claim.status["message"]
    assert claim.edit(size="small").settle().ready


def test_twin_with_a_fatal_result_both_are_blank(world, monkeypatch):
    monkeypatch.setattr(hold, "_can_report", lambda *_: False)

    assert not world.add(database(size="smal")).settle().status.keys() & {"phase", "message"}


def stuck(world, storage):
    claim = world.up(storage())
    world.cloud.slow.add(storage.__name__)
    return claim.edit(tags={"team": "blue"}).settle()


def test_a_wait_for_a_store_stalls_in_the_end_and_names_what_it_waits_for(world, storage):
    claim = stuck(world, storage)
    world.wait(grace.STORE_PATIENCE_SECONDS - 1)
    assert claim.phase == "Updating"

    world.wait(1)

    assert claim.state == ("Stalled", "NoProgress")
    assert (cloud_name(claim) in claim.message, "team" in claim.message) == (True, True)
    world.cloud.slow.clear()
    assert claim.settle().ready


def test_a_wait_for_anything_else_stalls_sooner(world):
    claim = world.up(identity())
    world.cloud.slow.add("identity")
    claim.edit(owner="finance").settle()

    world.wait(grace.PATIENCE_SECONDS)

    assert claim.state == ("Stalled", "NoProgress")


def test_a_store_that_stays_creating_stalls_and_so_does_its_identity(aws):
    claim = aws.add(database())
    aws.tick()
    store(claim)["status"] = "creating"
    user = aws.add(identity({"kind": "DatabaseClaim", "name": "orders"})).settle()
    assert (claim.phase, user.phase) == ("Provisioning", "Provisioning")

    aws.wait(grace.STORE_PATIENCE_SECONDS)

    assert (claim.state, user.phase) == (("Stalled", "NoProgress"), "Stalled")
    assert ("creating" in claim.message, "shop/orders" in user.message) == (True, True)


def test_a_job_that_never_ends_stalls(world):
    world.configure(verify={"image": "example.org/verify:1", "command": ["verify"]})
    world.jobs_succeed = None
    world.up(bucket())
    claim = world.add(identity(use(bucket()))).settle()

    world.wait(grace.PATIENCE_SECONDS)

    assert (claim.state, "Job" in claim.message) == (("Stalled", "NoProgress"), True)


def test_an_edit_starts_the_clock_again(world):
    claim = stuck(world, bucket)
    world.wait(grace.STORE_PATIENCE_SECONDS)

    assert claim.edit(tags={"team": "green"}).settle().phase == "Updating"


def test_twin_with_endless_patience_it_waits_for_ever(world, monkeypatch):
    monkeypatch.setattr(decide, "with_patience", lambda _, verdicts, *__, **___: verdicts)
    claim = stuck(world, bucket)

    world.wait(365 * 86400)

    assert claim.phase == "Updating"


@pytest.mark.parametrize(
    ("status", "phase"), [("storage-initialization", "Ready"), ("storage-full", "Retrying")]
)
def test_rds_serves_while_it_initialises_its_storage(aws, status, phase):
    claim = aws.up(database())
    store(claim)["status"] = status

    assert claim.settle().phase == phase

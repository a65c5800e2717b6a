from function.api import names
from function.rules.policies import Ownership
from tests.rules.steps import delete_in_console, ticks, with_permits
from tests.world import armed, bucket, identity, use


def test_deleting_a_storage_claim_changes_nothing_in_the_cloud(world, storage):
    claim = world.up(storage())
    before = repr(world.cloud.resources)

    claim.delete()
    world.settle()

    assert repr(world.cloud.resources) == before
    assert [ref.kind for ref in world.objects if ref.kind != "Secret"] == ["EnvironmentConfig"]


def test_twin_a_store_that_may_be_deleted_goes_with_its_claim(world, monkeypatch):
    with_permits(monkeypatch, armed=True, deletable=True)
    claim = world.up(bucket())

    claim.delete()
    world.settle()

    assert world.cloud.kinds() == []


def test_no_store_or_setting_can_be_deleted_at_any_moment_of_its_creation(world, storage):
    seen = set()
    for claim in ticks(world.add(storage())):
        for key, part in claim.parts.items():
            if part["metadata"]["labels"][names.LABEL_LIFECYCLE] in ("data", "setting"):
                seen.add(claim.policies(key))

    assert {("Observe", "Create"), ("Observe", "Update")} <= seen
    assert seen <= {("Observe", "Create"), ("Observe", "Update"), ("Observe", "Create", "Update")}


def test_a_claim_made_again_finds_its_data(world, storage):
    first = world.up(storage())
    uid, outputs = first.body["metadata"]["uid"], first.status["outputs"]
    first.delete()
    world.settle()
    world.cloud.writes.clear()

    second = world.up(storage())

    assert second.body["metadata"]["uid"] != uid
    assert second.status["outputs"] == outputs
    assert world.cloud.changes == []


def test_a_renamed_claim_keeps_its_data_through_storage_name(world):
    first = world.up(bucket("invoices"))
    name = first.status["outputs"]["bucket"]
    first.delete()

    assert world.up(bucket("bills", storageName="invoices")).status["outputs"]["bucket"] == name


def test_a_store_deleted_in_the_console_does_not_come_back_empty(world, storage):
    claim, key = world.up(storage()), storage.__name__

    delete_in_console(claim, key)
    world.settle()
    assert claim.state == ("Retrying", "Missing")
    world.wait(120)

    assert claim.state == ("Stalled", "Missing")
    assert "missing or unreadable" in claim.message
    assert claim.in_cloud(key) is None


def test_nor_does_it_when_its_object_is_deleted_too(world):
    claim = world.up(bucket())

    delete_in_console(claim, "bucket")
    claim.delete_part("bucket")
    world.settle()

    assert claim.reason == "Missing"
    assert claim.in_cloud("bucket") is None


def test_twin_with_create_it_comes_back_empty(world, monkeypatch):
    claim = world.up(bucket())
    with_permits(monkeypatch, ownership=Ownership.UNKNOWN, may_create=True)
    claim.reconcile()

    delete_in_console(claim, "bucket")
    world.settle()

    assert claim.in_cloud("bucket") is not None


def _arm_while_terminating(world):
    claim = world.up(bucket())
    world.cloud.frozen.add("bucket")
    claim.delete_part("bucket")
    world.apply(armed(claim.manifest))
    world.settle()
    store = claim.part("bucket")
    world.cloud.frozen.clear()
    world.controllers()
    return store


def test_a_store_on_its_way_out_never_gains_delete(world):
    store = _arm_while_terminating(world)

    assert store["spec"]["managementPolicies"] == ["Observe"]
    assert world.cloud.of(store)


def test_twin_gaining_delete_on_its_way_out_destroys_it(world, monkeypatch):
    world.up(bucket())
    with_permits(monkeypatch, terminating=False, deletable=True)

    assert world.cloud.of(_arm_while_terminating(world)) is None


def test_deleting_an_identity_leaves_only_the_storage(world):
    world.up(bucket())
    before = world.cloud.kinds()
    claim = world.up(identity(use(bucket()), permissionSets=[{"name": "tracing"}]))
    assert len(world.cloud.kinds()) >= len(before) + 4
    assert claim.status["onDelete"] == "Delete"

    claim.delete()
    world.settle()

    assert world.cloud.kinds() == before
    assert not [ref for ref in world.objects if ref.kind in ("Usage", "ServiceAccount")]


def test_turning_a_setting_off_is_written_out(aws):
    claim = aws.up(bucket(expireAfterDays=30))

    claim.edit(versioning=False, expireAfterDays=None).settle()

    assert claim.in_cloud("versioning")["versioningConfiguration"] == {"status": "Suspended"}
    assert [rule["id"] for rule in claim.in_cloud("lifecycle")["rule"]] == ["abort-uploads"]

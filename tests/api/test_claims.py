"""What an author is told about a faulty claim: the field, the fault and the nearest valid word."""

import pytest

from function.api.errors import InvalidError
from function.kinds.registry import parse_claim
from tests import crds
from tests.world import bucket, cache, database, identity, use

KUBERNETES_NAME = "must be a Kubernetes name: lower-case letters, digits, hyphens and dots"
INVOICES = use(bucket())

# The API server refuses these too, from the XRD.
SCHEMA_FAULTS = [
    (bucket(versionning=True), 'spec.versionning: unknown field (did you mean "versioning"?)'),
    (bucket(region="eu-west-1"), "spec.region: unknown field"),
    (database(storageGb=50), 'spec.storageGb: unknown field (did you mean "storageGB"?)'),
    (bucket(expire_after_days=3), 'spec.expire_after_days: unknown field (did you mean "expireAfterDays"?)'),
    (
        bucket(deletionPolicy="delete"),
        'spec.deletionPolicy: must be Retain or Delete (did you mean "Delete"?)',
    ),
    (bucket(deletionPolicy="Orphan"), "spec.deletionPolicy: must be Retain or Delete"),
    (database(engine="postgresql"), 'spec.engine: must be postgres or mysql (did you mean "postgres"?)'),
    (database(version=16), "spec.version: must be text: put the value in quotes"),
    (database(version=8.0), "spec.version: must be text: put the value in quotes"),
    (database(storageGB="50"), "spec.storageGB: must be a whole number, without quotes"),
    (database(storageGB=True), "spec.storageGB: must be a whole number"),
    (database(backupRetentionDays=0), "spec.backupRetentionDays: must be greater than or equal to 1"),
    (bucket(expireAfterDays=0), "spec.expireAfterDays: must be greater than or equal to 1"),
    (bucket(versioning="false"), "spec.versioning: must be a valid boolean"),
    (bucket(storageName="Invoices"), f"spec.storageName: {KUBERNETES_NAME}"),
    (bucket(storageName="x" * 64), "spec.storageName: has 64 characters; the limit is 63"),
    (bucket(tags={"year": 2027}), "spec.tags.year: must be text: put the value in quotes"),
    (bucket(tags=["a=b"]), "spec.tags: must be a mapping"),
    (cache(passwordSecretRef={"name": "login"}), "spec.passwordSecretRef.key: is required"),
    (cache(passwordSecretRef="login"), "spec.passwordSecretRef: must be a mapping"),
    (
        identity({"kind": "BucketClaim", "name": "a"}),
        "spec.access[0]: a bucket needs a level: Read or ReadWrite",
    ),
    (
        identity(use(database(), "Read")),
        "spec.access[0]: level Read is not available for a DatabaseClaim, which has only ReadWrite",
    ),
    (
        identity(INVOICES, {**INVOICES, "name": "other", "levle": "Read"}),
        'spec.access[1].levle: unknown field (did you mean "level"?)',
    ),
    (
        identity({**INVOICES, "kind": "Bucket"}),
        "spec.access[0].kind: must be BucketClaim or CacheClaim or DatabaseClaim or QueueClaim "
        '(did you mean "BucketClaim"?)',
    ),
    (identity(serviceAccount={"nme": "a"}), 'spec.serviceAccount.nme: unknown field (did you mean "name"?)'),
    (database(restoreFrom={"storageName": "a"}), "spec.restoreFrom: give exactly one of time and snapshot"),
]
OTHER_FAULTS = [
    ({**bucket(), "spec": {}}, "spec.owner: is required"),
    (bucket(owner=None), "spec.owner: is required"),
    ({**bucket(), "spec": None}, "spec: is required"),
    ({**bucket(), "owner": "a"}, "owner: unknown field (does it belong under spec?)"),
    ({**bucket(), "apiVersion": "holdfast/v1"}, "apiVersion: must be holdfast.fn.crossplane.io/v1alpha1"),
    (bucket("Invoices"), f"metadata.name: {KUBERNETES_NAME}"),
    (bucket(owner="${file(x)}"), "spec.owner: may hold only letters, digits, spaces and _ . : / = + - @"),
    (bucket(tags={"Team": "a", "team": "b"}), "spec.tags: the keys 'Team' and 'team' differ only in case"),
    (bucket(unmanaged=["policy"]), "spec: unmanaged needs importName"),
    (identity(INVOICES, use(bucket(), "Read")), "spec.access lists BucketClaim shop/invoices twice"),
    (identity(permissionSets=[{"name": "a"}] * 2), "spec.permissionSets lists a twice"),
]


def refusal(manifest):
    with pytest.raises(InvalidError) as error:
        parse_claim(manifest)
    return str(error.value)


@pytest.mark.parametrize(("manifest", "message"), SCHEMA_FAULTS + OTHER_FAULTS, ids=lambda v: str(v)[:40])
def test_a_fault_is_told_in_the_authors_words(manifest, message):
    assert refusal(manifest) == message


def test_the_xrd_refuses_what_the_model_refuses():
    assert [message for manifest, message in SCHEMA_FAULTS if not crds.problems(manifest)] == []


@pytest.mark.parametrize(
    "key", ["owner", "Owner", "holdfast-owner-id", "HOLDFAST-x", "crossplane-name", "aws:x"]
)
def test_a_tag_cannot_pass_for_one_of_holdfasts_or_the_providers(key):
    assert refusal(bucket(tags={key: "x"})).startswith(f"spec.tags: the key {key!r} is reserved")


@pytest.mark.parametrize("resource", ["*", "a/b", 'a","*', "{namespace}", "${x}", "jobs\n", ""])
def test_a_permission_sets_resource_is_one_plain_word(resource):
    manifest = identity(permissionSets=[{"name": "queue", "resource": resource}])
    assert refusal(manifest).startswith("spec.permissionSets[0].resource: must match")


def test_a_misspelt_kind_gets_the_nearest_one():
    assert refusal({**bucket(), "kind": "bucketclaim"}).endswith('(did you mean "BucketClaim"?)')


def test_many_faults_are_told_in_a_fixed_order_and_cut_short():
    strays = {f"x{number}": 1 for number in range(8)}
    message = refusal(bucket(**strays))
    assert message == refusal(bucket(**dict(reversed(strays.items()))))
    assert message.endswith("spec.x4: unknown field; and 3 more")


def test_a_faulty_value_is_not_repeated_since_it_may_be_a_password():
    assert "hunter2" not in refusal(database(password="hunter2", passwordSecretRef="hunter2"))


def test_a_claim_as_kubectl_prints_it_is_accepted_and_gets_the_documented_defaults():
    manifest = database(crossplane={"compositionRef": {"name": "any"}}, size=None)
    manifest["metadata"] |= {"resourceVersion": "7", "labels": {"a": "b"}}
    claim = parse_claim({**manifest, "status": {"phase": "Ready"}})
    assert (claim.storage_name, claim.binding_name) == ("orders", "orders-database")
    defaults = {"environment": "holdfast", "deletionPolicy": "Retain", "engine": "postgres", "size": "small"}
    defaults |= {"storageGB": 20, "highAvailability": False, "backupRetentionDays": 7, "databaseName": "app"}
    assert claim.spec.model_dump(by_alias=True).items() >= defaults.items()

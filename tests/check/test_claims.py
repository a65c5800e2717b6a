"""Claims on their own and against each other."""

import pytest

from tests.check.trees import bucket, claim, database, environment, findings, found, identity, reads, thing


def test_access_needs_a_claim_of_that_kind_name_and_namespace():
    asker = identity(access=reads())
    assert found(bucket(), asker) == []
    for other in (bucket("receipts"), database("invoices"), bucket(namespace="blog")):
        assert found(other, asker) == ["error access-missing checkout"]


def test_a_misspelt_target_is_shown_the_nearest_name():
    (finding,) = findings(bucket(), identity(access=reads("invoice")))
    assert 'did you mean "invoices"?' in finding["message"]


def test_an_invalid_target_is_reported_once_not_again_as_missing():
    assert found(bucket(versioning="maybe"), identity(access=reads())) == ["error claim-invalid invoices"]


def test_access_does_not_cross_environments():
    assert found(bucket(environment="staging"), identity(access=reads())) == ["error access-refused checkout"]


@pytest.mark.parametrize(
    ("consent", "level", "refused"),
    [
        ([], "Read", True),
        ([{"namespace": "other", "level": "Read"}], "Read", True),
        ([{"namespace": "blog", "level": "Read"}], "ReadWrite", True),
        ([{"namespace": "blog", "level": "Read"}], "Read", False),
        ([{"namespace": "blog", "level": "ReadWrite"}], "Read", False),
    ],
)
def test_another_namespaces_bucket_needs_its_owners_consent(consent, level, refused):
    asker = identity(namespace="blog", access=reads(namespace="shop", level=level))
    assert found(bucket(shareWith=consent), asker) == (["error access-refused checkout"] if refused else [])


def test_a_shared_bucket_may_live_in_another_teams_repository():
    asker = identity(namespace="blog", access=reads(namespace="shop"))
    assert found(asker) == ["warning access-missing checkout"]


@pytest.mark.parametrize(
    ("second", "conflict"),
    [
        (bucket("bills", storageName="invoices"), True),
        (bucket("bills"), False),
        (bucket("bills", storageName="invoices", namespace="blog"), False),
        (bucket("bills", storageName="invoices", environment="staging"), False),
        (database("bills", storageName="invoices"), False),
        (bucket("bills", storageName="invoices", importName="old-bills"), False),
    ],
)
def test_two_claims_never_hold_one_store(second, conflict):
    assert ("error storage-conflict bills" in found(bucket(), second)) == conflict


@pytest.mark.parametrize(
    ("management", "expected"), [("Observe", []), ("Full", ["error storage-conflict b"])]
)
def test_an_imported_store_has_any_number_of_readers_and_one_writer(management, expected):
    writer = bucket("a", importName="legacy", management="Full")
    assert (
        found(writer, bucket("b", namespace="blog", importName="legacy", management=management)) == expected
    )


def test_a_restore_needs_no_claim_for_its_source_but_must_take_over_the_secret():
    source = {"storageName": "orders", "time": "2026-01-01T00:00:00Z"}
    restored = database("restored", restoreFrom=source, bindingName="orders-database")
    assert found(restored) == []
    assert found(database(), restored) == ["error name-taken restored"]
    assert found(database(bindingName="orders-old"), restored) == []


def test_a_claim_cannot_make_an_object_that_the_manifests_already_make():
    account = thing("v1", "ServiceAccount", "checkout")
    assert found(account, identity()) == ["error name-taken checkout"]
    assert found(account, identity(serviceAccount={"create": False})) == []
    assert found(thing("v1", "Secret", "invoices-bucket"), bucket()) == ["error name-taken invoices"]


def test_each_problem_of_an_invalid_claim_has_its_own_line():
    lines = {finding["line"] for finding in findings(bucket(versioning="maybe", colour="red"))}
    assert lines == {10, 11}


@pytest.mark.parametrize(
    "document",
    [
        claim("BucketClaims", "invoices"),
        {**bucket(), "apiVersion": "holdfast.fn.crossplane.io/v1"},
        {**bucket(), "apiVersion": "holdfast.crossplane.io/v1alpha1"},
        {**bucket(), "spec": None},
    ],
)
def test_a_slip_in_what_a_claim_is_does_not_hide_it(document):
    assert "error claim-invalid invoices" in found(document)


def test_another_projects_bucket_claim_is_left_alone():
    assert found(thing("objectstorage.k8s.io/v1alpha1", "BucketClaim", "cosi", spec={"protocols": []})) == []


@pytest.mark.parametrize(
    ("document", "says"),
    [
        (database(size="huge"), "spec.size"),
        (identity(permissionSets=[{"name": "admin"}]), "admin"),
        (bucket(namespace="blog"), "blog"),
    ],
)
def test_a_claim_is_checked_against_its_environment_when_that_is_given(document, says):
    assert found(document) == []
    (finding,) = findings(environment(namespaces=["shop"]), document)
    assert (finding["rule"], finding["severity"]) == ("claim-invalid", "error")
    assert says in finding["message"]

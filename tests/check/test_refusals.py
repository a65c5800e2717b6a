"""What `plan` refuses without a cloud, `check` refuses too."""

import base64
import random
import re

import pytest
import yaml
from click.testing import CliRunner

from function.cli.check.trial_input import TrialInput
from function.cli.commands.plan import command as plan
from tests.check.trees import bucket, cache, database, findings, found, identity, on, run, thing, write

PASSWORD = {"passwordSecretRef": {"name": "login", "key": "password"}}


def writer(count, name="checkout", stem="b", namespace="shop"):
    stores = [bucket(f"{stem}{number:02}", namespace=namespace) for number in range(count)]
    access = [{"kind": "BucketClaim", "name": s["metadata"]["name"], "level": "ReadWrite"} for s in stores]
    return [*stores, identity(name, namespace=namespace, access=access)]


def test_an_identity_may_not_outgrow_iams_quota():
    (finding,) = findings(on("aws"), *writer(20))
    assert (finding["rule"], finding["name"]) == ("claim-invalid", "checkout")
    assert "IAM's limit for a role is 10240" in finding["message"]
    assert found(on("gcp"), *writer(20)) == []


def test_identities_that_differ_only_in_the_length_of_names_are_tried_apart():
    documents = *writer(13, "short"), *writer(13, "long", stem="b" * 40)
    assert found(on("aws"), *documents) == ["error claim-invalid long"]


@pytest.mark.slow
def test_a_huge_environment_is_refused_once_with_or_without_claims():
    huge = on("aws", allowDestroy=[f"{number}/{'x' * 1000}" for number in range(300)])
    assert found(huge) == found(huge, bucket(), cache()) == ["error environment-invalid holdfast"]


def test_claims_that_are_alike_are_tried_once(monkeypatch):
    tried, real = [], TrialInput.run
    monkeypatch.setattr(
        TrialInput, "run", lambda case, targets: tried.append(case.claim.id) or real(case, targets)
    )
    documents = [each for team in "abcdef" for each in writer(1, namespace=team)]
    assert found(on("aws"), *documents) == []
    assert tried == ["a/b00", "a/checkout"]


def test_a_namespace_that_is_not_allowed_is_not_taken_for_one_that_is():
    documents = bucket(), bucket("a", namespace="blog"), bucket("b", namespace="wiki")
    messages = [each["message"] for each in findings(on("aws", namespaces=["shop"]), *documents)]
    assert [re.search(r"does not list (\w+)", each)[1] for each in messages] == ["blog", "wiki"]


def test_a_namespace_that_the_release_will_choose_may_be_an_allowed_one():
    asker = identity(namespace="", permissionSets=[{"name": "queue", "resource": "jobs"}])
    assert found(on("aws", namespaces=["shop"]), bucket(namespace=""), asker) == [
        "warning claim-invalid checkout"
    ]


def test_a_claim_that_clusters_share_must_suit_each_of_them(tmp_path):
    files = {f"clusters/{cloud}/environment.yaml": [on(cloud)] for cloud in ("aws", "gcp")}
    (finding,) = findings(paths=[write(tmp_path, {**files, "apps/cache.yaml": [cache(**PASSWORD)]})])
    assert "gcp/environment.yaml): spec.passwordSecretRef: Memorystore makes" in finding["message"]


def test_a_compositions_own_environment_counts():
    step = {"input": {"apiVersion": "holdfast.fn.crossplane.io/v1beta1", "environment": on("gcp")["data"]}}
    composition = thing("apiextensions.crossplane.io/v1", "Composition", "own", spec={"pipeline": [step]})
    own = {"crossplane": {"compositionRef": {"name": "own"}}}
    assert found(composition, cache(**own)) == []
    assert found(composition, cache(environment="other", **own)) == ["error claim-invalid sessions"]


def test_a_cluster_gets_each_claim_and_environment_once(tmp_path):
    assert found(bucket(), bucket()) == ["error duplicate invoices"]
    assert found(on("aws"), on("gcp")) == ["error duplicate holdfast"]
    assert found(paths=[write(tmp_path, {f"{stage}/a.yaml": [on("aws"), bucket()] for stage in "ab"})]) == []


@pytest.mark.parametrize(("cloud", "claim"), [("aws", database(**PASSWORD)), ("aws", cache(**PASSWORD))])
@pytest.mark.parametrize("field", ["data", "stringData"])
def test_a_password_that_the_cloud_would_refuse_is_reported_but_not_printed(cloud, claim, field):
    def secret(password):
        value = base64.b64encode(password.encode()).decode() if field == "data" else password
        return thing("v1", "Secret", "login", **{field: {"password": value}})

    result = run("-", documents=[on(cloud), claim, secret("correct@horse-battery")])
    assert "error [password-refused]" in result.output
    assert "horse" not in result.output
    assert found(on(cloud), claim, secret("correct-horse-battery")) == []


@pytest.mark.parametrize(
    "data", [{"password": "<path:kv/data/shop#db>"}, {"password": "ENC[AES256_GCM,data:a/b]"}, {"user": "a"}]
)
def test_a_password_that_is_filled_in_on_the_way_is_not_judged(data):
    assert found(on("aws"), database(**PASSWORD), thing("v1", "Secret", "login", stringData=data)) == []


@pytest.mark.parametrize("cloud", ["aws", "gcp"])
def test_a_service_account_of_ones_own_needs_the_annotation_that_the_finding_gives(cloud):
    documents = on(cloud), identity(serviceAccount={"create": False})
    (finding,) = findings(*documents, thing("v1", "ServiceAccount", "checkout"))
    assert (finding["severity"], finding["rule"]) == ("error", "account-annotation")
    annotation = yaml.safe_load(finding["message"].partition("needs the annotation ")[2])
    assert found(*documents, thing("v1", "ServiceAccount", "checkout", annotations=annotation)) == []
    assert found(*documents) == []


def random_tree(seed):
    """Return an environment and a few claims, of which about half the trees have a fault."""
    chance = random.Random(seed)

    def sometimes(*choices):
        return chance.choice(choices) if chance.random() < 0.2 else {}

    cloud = chance.choice(["aws", "gcp"])
    reserved = {"database": {"sizes": {"small": {"instanceType": "db.x", "forProvider": {"region": "x"}}}}}
    data = sometimes(
        {"namespaces": ["shop"]},
        {"cluster": None},
        {"ephemeral": True},
        {"management": "Observe"},
        {"mustExists": True},
        {cloud: reserved},
        {cloud: {"cache" if cloud == "aws" else "network": None}},
    )
    restore = {"restoreFrom": {"storageName": "old", "snapshot": chance.choice(["17", "rds:other"])}}
    faults = {
        bucket: [{"storageName": "s0"}, {"bindingName": "s0-bucket"}, {"importName": "legacy"}],
        cache: [{"size": "huge"}, {"version": "99"}, PASSWORD, {"environment": "other"}],
        database: [{"engine": "mysql", "version": "8.0"}, {"storageGB": 32000}, {"version": "3"}, restore],
    }
    stores = [
        make(f"s{number}", **sometimes(*faults[make], {"namespace": "blog"}))
        for number, make in enumerate(chance.choices(list(faults), k=3))
    ]
    access = [
        {"kind": each["kind"], "name": each["metadata"]["name"], "level": "ReadWrite"}
        for each in stores
        if chance.random() < 0.5
    ]
    sets = ({"permissionSets": [{"name": name}]} for name in ("tracing", "queue", "admin"))
    return [on(cloud, **data), *stores, identity(access=access, **sometimes(*sets))]


@pytest.mark.slow
def test_check_has_an_error_exactly_when_plan_refuses():
    verdicts = {}
    for seed in range(30):
        documents = random_tree(seed)
        planned = CliRunner().invoke(plan, ["-"], input=yaml.safe_dump_all(documents), catch_exceptions=False)
        checked = run("-", documents=documents)
        assert checked.exit_code == planned.exit_code, f"seed {seed}:\n{planned.stderr}\n{checked.output}"
        verdicts[seed] = planned.exit_code
    assert 8 <= sum(verdicts.values()) <= 22, "the trees must be of both sorts"

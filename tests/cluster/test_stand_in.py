"""The stand-in provider, held against objects that the real provider-upjet-aws controllers left behind."""

import pytest

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.objects import dig, is_true, load, ref
from tests.cluster.harness.plane import install_provider_crds, start_provider
from tests.cluster.harness.provider.service import EXTERNAL_NAME
from tests.shared import shared

OBSERVED = shared("observed")
SETTLED = sorted(path.stem for path in OBSERVED.glob("*.settled.yaml"))
EVERYTHING = ["Observe", "Create", "Update", "Delete"]
# The real provider shows this only when asked, and its sample did not ask. Holdfast always does.
ALWAYS_SHOWN = {"blockedEncryptionTypes"}


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("stand-in")) as cluster:
        install_provider_crds(cluster, ["aws"])
        cluster.namespace("shop")
        yield start_provider(cluster, ["aws"])


def sample(name):
    return load(OBSERVED / f"{name}.yaml")[0]


def request(name, external_name=None, policies=EVERYTHING):
    """Return what was asked of the real provider, with the right to create it."""
    real = sample(name)
    external_name = external_name or real["metadata"]["annotations"][EXTERNAL_NAME]
    obj = ref(real["apiVersion"], real["kind"], external_name if "/" not in external_name else name, "shop")
    obj["metadata"]["annotations"] = {EXTERNAL_NAME: external_name}
    return obj | {"spec": {"forProvider": real["spec"]["forProvider"], "managementPolicies": policies}}


def conditions(obj):
    return {(c["type"], c["status"], c["reason"]) for c in dig(obj, "status", "conditions", default=[])}


def reaches(provider, obj, name):
    expected = conditions(sample(name))
    return provider.kube.wait(obj, lambda found: conditions(found) == expected, f"like {name}: {expected}")


def shape(value, path=()):
    """Return every path in a value, with the type found there."""
    if isinstance(value, dict):
        return {leaf for key in value.keys() - ALWAYS_SHOWN for leaf in shape(value[key], (*path, key))}
    if isinstance(value, list):
        return {leaf for item in value for leaf in shape(item, (*path, "[]"))}
    return {(path, type(value))}


@pytest.fixture(scope="module")
def settled(provider):
    provider.kube.apply(request("s3-bucket.settled", "set-seeded"))
    return dict(zip(SETTLED, provider.kube.apply_all(map(request, SETTLED)), strict=True))


@pytest.mark.parametrize("name", SETTLED)
def test_a_settled_status_shows_what_was_asked_and_nothing_the_real_one_lacks(provider, settled, name):
    real = sample(name)

    shown = reaches(provider, settled[name], name)["status"]["atProvider"]

    assert shape(shown) <= shape(real["status"]["atProvider"])
    assert real["spec"]["forProvider"].keys() & real["status"]["atProvider"].keys() <= shown.keys()


def bucket(provider, name, policies):
    obj = provider.kube.apply(request("s3-bucket.settled", name))
    provider.kube.wait(obj, lambda found: is_true(found, "Ready"), "ready")
    return provider.kube.patch(obj, {"spec": {"managementPolicies": policies}})


def test_a_vanished_bucket_stays_ready_and_reads_as_a_refused_replacement(provider):
    obj = bucket(provider, "vanished", ["Observe", "Update"])

    provider.clouds["aws"].delete_bucket("vanished")
    provider.poll("shop")

    assert reaches(provider, obj, "s3-bucket.vanished")["status"]["atProvider"]["id"] == "vanished"


def test_a_running_update_reads_as_success_and_a_failed_one_stays_ready(provider):
    obj = bucket(provider, "updating", ["Observe", "Update"])

    with provider.faults.fail("shop", "update", "Bucket"):
        with provider.faults.lag("shop", "update", "Bucket"):
            provider.kube.patch(obj, {"spec": {"forProvider": {"tags": {"extra": "2"}}}})
            running = provider.kube.wait(
                obj, lambda _: provider.running("shop", "update", "Bucket"), "updating"
            )
            assert conditions(running) == conditions(sample("rds-instance.updating"))
            assert running["status"]["atProvider"]["tagsAll"]["extra"] == "1"
        reaches(provider, obj, "s3-bucket.update-failed")

    assert reaches(provider, obj, "s3-bucket.recovered")["status"]["atProvider"]["tagsAll"]["extra"] == "2"


def test_observing_a_bucket_that_does_not_exist_fails(provider):
    obj = provider.kube.apply(request("s3-bucket.settled", "absent", ["Observe"]))

    reaches(provider, obj, "s3-bucket.observe-absent")


def test_a_full_bucket_keeps_its_finalizer_until_it_may_be_left_behind(provider):
    obj = bucket(provider, "full", EVERYTHING)
    provider.clouds["aws"].put_object("full", "key", "text")

    provider.kube.delete(obj)
    reaches(provider, obj, "s3-bucket.delete-failed")
    provider.kube.patch(obj, {"spec": {"managementPolicies": ["Observe", "Update"]}})

    provider.kube.wait_gone(obj)
    assert provider.clouds["aws"].objects("full") == {"key": "text"}

"""The stand-in provider, held against the real provider-upjet-aws.

Some tests compare it with objects that the real controllers left behind. All but those on GCP also run
on the real program, if $HOLDFAST_PROVIDER names it, which is what checks the rest of their expectations.
"""

import itertools
import re
import uuid

import pytest

from tests.cluster.harness.cluster import Cluster
from tests.cluster.harness.objects import condition, dig, is_true, ref
from tests.cluster.harness.plane import install_provider_crds, start_provider
from tests.cluster.harness.provider import usages
from tests.cluster.harness.provider.aws.common import ACCOUNT, REGION
from tests.cluster.harness.provider.real import needs_stand_in
from tests.cluster.harness.provider.service import EXTERNAL_NAME
from tests.cluster.harness.waiting import until
from tests.cluster.proofs.steps import refusal
from tests.shared import OBSERVED, observed

SETTLED = [name for name in OBSERVED if name.endswith(".settled")]
EVERYTHING = ["Observe", "Create", "Update", "Delete"]
# The real provider shows this only when asked, and its sample did not ask. Holdfast always does.
ALWAYS_SHOWN = {"blockedEncryptionTypes"}
FIRST, SECOND, THIRD = (f"the-{word}-password" for word in ("first", "second", "third"))
ADMISSION = "admissionregistration.k8s.io/v1"

_edits = itertools.count(1)


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("stand-in")) as cluster:
        install_provider_crds(cluster)
        cluster.namespace("shop")
        cluster.start_controllers()
        yield start_provider(cluster)


@pytest.fixture
def aws(provider):
    return provider.cloud("aws")


@pytest.fixture
def name():
    """A name that no other test has, in the cluster or in the cloud."""
    return f"test-{uuid.uuid4().hex[:12]}"


def request(name, external_name=None, policies=EVERYTHING):
    """Return what was asked of the real provider, with the right to create it."""
    real = observed(name)
    external_name = external_name or real["metadata"]["annotations"][EXTERNAL_NAME]
    obj = ref(real["apiVersion"], real["kind"], external_name if "/" not in external_name else name, "shop")
    obj["metadata"]["annotations"] = {EXTERNAL_NAME: external_name}
    return obj | {"spec": {"forProvider": real["spec"]["forProvider"], "managementPolicies": policies}}


def conditions(obj):
    return {(c["type"], c["status"], c["reason"]) for c in dig(obj, "status", "conditions", default=[])}


def reaches(provider, obj, name):
    expected = conditions(observed(name))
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
    needs_stand_in("the samples are the real one's own")
    provider.kube.apply(request("s3-bucket.settled", "set-seeded"))
    return dict(zip(SETTLED, provider.kube.apply_all(map(request, SETTLED)), strict=True))


@pytest.mark.parametrize("kind", SETTLED)
def test_a_settled_status_shows_what_was_asked_and_nothing_the_real_one_lacks(provider, settled, kind):
    real = observed(kind)

    shown = reaches(provider, settled[kind], kind)["status"]["atProvider"]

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


def test_a_bucket_whose_read_is_refused_looks_vanished(provider, name):
    obj = bucket(provider, name, ["Observe", "Update"])

    with provider.faults.fail("shop", "read", "Bucket"):
        reaches(provider, obj, "s3-bucket.vanished")

    reaches(provider, obj, "s3-bucket.recovered")


def test_a_running_update_reads_as_success_and_a_failed_one_stays_ready(provider):
    obj = bucket(provider, "updating", ["Observe", "Update"])

    with provider.faults.fail("shop", "update", "Bucket"):
        with provider.faults.lag("shop", "update", "Bucket"):
            provider.kube.patch(obj, {"spec": {"forProvider": {"tags": {"extra": "2"}}}})
            running = provider.kube.wait(
                obj, lambda _: provider.running("shop", "update", "Bucket"), "updating"
            )
            assert conditions(running) == conditions(observed("rds-instance.updating"))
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


def test_a_denied_call_is_logged_and_changes_nothing_until_it_is_allowed(provider, aws, name):
    def statuses():
        return {
            call.status for call in aws.api.calls if (call.operation, call.resource) == ("CreateBucket", name)
        }

    with aws.api.denying("CreateBucket", name):
        obj = provider.kube.apply(request("s3-bucket.settled", name))
        provider.kube.wait(obj, lambda found: "AccessDenied" in str(condition(found, "Synced")), "denied")
        assert (statuses(), aws.api.writes(name), aws.store("BucketClaim", name)) == ({403}, [], None)

    reaches(provider, obj, "s3-bucket.settled")
    assert aws.api.writes(name)[0].operation == "CreateBucket"


def test_a_create_that_fails_is_noted_as_succeeded_and_its_retry_as_failed(provider, name):
    def stages(obj):
        return {key for key in obj["metadata"]["annotations"] if "external-create" in key}

    obj = request("iam-role.settled", name)
    with provider.faults.fail("shop", "create", "Role"), provider.kube.watch(obj) as watch:
        with provider.faults.fail("shop", "read", "Role"):
            provider.kube.apply(obj)
            provider.kube.wait(
                obj, lambda found: condition(found, "Synced").get("status") == "False", "unread"
            )
        until(lambda: any(len(stages(version)) == 3 for version in watch.versions), "a second attempt")

    noted = [stages(version) for version in watch.versions]
    assert stages(observed("s3-bucket.foreign-after-failed-create")) in noted
    assert stages(observed("s3-bucket.create-failed")) in noted


def usage_of(obj):
    return ref(usages.api_version("aws"), usages.KIND, obj["metadata"]["uid"], obj["metadata"]["namespace"])


def test_each_object_has_a_usage_that_it_owns_and_takes_with_it(provider, name):
    obj = bucket(provider, name, EVERYTHING)

    usage, expected = provider.kube.get(usage_of(obj)), usages.usage("aws", obj)

    assert usage | {"metadata": {key: usage["metadata"][key] for key in expected["metadata"]}} == expected
    provider.kube.delete(obj)
    provider.kube.wait_gone(usage)


def refuse_new_usages(kube):
    """Return a binding that refuses them, and a function that counts its refusals."""
    rule = {
        "apiGroups": ["*"],
        "apiVersions": ["*"],
        "operations": ["CREATE"],
        "resources": ["providerconfigusages"],
    }
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}
    binding = {"policyName": "no-usages", "validationActions": ["Deny"]}
    kube.apply(ref(ADMISSION, "ValidatingAdmissionPolicy", "no-usages", spec=policy))

    def refusals():
        metrics = kube.send("GET", "/metrics").data.decode()
        return sum(map(int, re.findall(r'^\w+_check_total{.*policy="no-usages".*} (\d+)$', metrics, re.M)))

    return kube.apply(ref(ADMISSION, "ValidatingAdmissionPolicyBinding", "no-usages", spec=binding)), refusals


def test_without_its_usage_not_even_a_retained_object_is_let_go_and_it_still_looks_well(provider, name):
    kube, obj = provider.kube, bucket(provider, name, ["Observe", "Update"])
    binding, refusals = refuse_new_usages(kube)
    probe = usage_of(obj) | {"metadata": {"name": "probe", "namespace": "shop"}}
    until(lambda: refusal(lambda: kube.create(probe, dryRun="All")), "the policy")
    before = refusals()

    with provider.stopped("shop"):
        kube.delete(usage_of(obj))
        kube.delete(obj)
    until(lambda: refusals() >= before + 3, "the provider to try three times")

    assert conditions(kube.get(obj)) == conditions(observed("s3-bucket.settled"))
    kube.delete(binding)
    kube.wait_gone(obj)


def secret(provider, name, password):
    """Store a password, and return a reference to it."""
    provider.kube.apply(ref("v1", "Secret", name, "shop", stringData={"password": password}))
    return {"name": name, "key": "password"}


def adopt(provider, service, kind, name, fields, initial=None):
    """Have the provider manage what is in the cloud, and return the object once it has been read."""
    obj = ref(f"{service}.m.upbound.io/v1beta1", kind, name, "shop")
    obj["metadata"]["annotations"] = {EXTERNAL_NAME: name}
    obj["spec"] = {"forProvider": fields, "managementPolicies": ["Observe", "Update"]}
    provider.kube.apply(obj | {"spec": obj["spec"] | ({"initProvider": initial} if initial else {})})
    return provider.kube.wait(obj, lambda found: is_true(found, "Ready"), "read")


def edit(provider, obj, **fields):
    return provider.kube.patch(obj, {"spec": {"forProvider": fields}})


def caught_up(provider, obj):
    """Return `atProvider` once the provider has sent all that it means to: a new tag goes with the rest."""
    mark = str(next(_edits))
    edit(provider, obj, tags={"edit": mark})
    found = provider.kube.wait(
        obj, lambda o: dig(o, "status", "atProvider", "tagsAll", "edit") == mark, "tagged"
    )
    return found["status"]["atProvider"]


def make_database(aws, name, **arguments):
    basics = {"Engine": "postgres", "DBInstanceClass": "db.t4g.small", "AllocatedStorage": 20}
    login = {"MasterUsername": "admin", "MasterUserPassword": FIRST}
    aws.rds.create_db_instance(DBInstanceIdentifier=name, **basics, **login, **arguments)


def adopt_database(provider, name, initial=None, **fields):
    basics = {"region": REGION, "identifier": name, "instanceClass": "db.t4g.small", "applyImmediately": True}
    return adopt(provider, "rds.aws", "Instance", name, basics | fields, initial)


def database_login(provider, name):
    """Return a database whose password is FIRST, the fields that name another, and the kind of store."""
    make_database(provider.cloud("aws"), name)
    obj = adopt_database(provider, name, passwordSecretRef=secret(provider, name, FIRST))
    return obj, lambda reference: {"passwordSecretRef": reference}, "DatabaseClaim"


def cache_login(provider, name):
    def login(reference):
        return {"authenticationMode": {"type": "password", "passwordsSecretRef": [reference]}}

    provider.cloud("aws").elasticache.create_user(
        UserId=name, UserName=name, Engine="valkey", AccessString="on", Passwords=[FIRST]
    )
    fields = {"region": REGION, "userName": name, "engine": "valkey", "accessString": "on"}
    obj = adopt(provider, "elasticache.aws", "User", name, fields | login(secret(provider, name, FIRST)))
    return obj, login, "User"


@pytest.mark.parametrize("login", [database_login, cache_login])
def test_a_running_provider_follows_a_changed_secret_and_a_changed_reference(provider, aws, name, login):
    obj, naming, kind = login(provider, name)
    caught_up(provider, obj)

    secret(provider, name, SECOND)
    provider.poll("shop")
    until(lambda: aws.passwords(kind, name) == {SECOND}, "the Secret's new password")

    edit(provider, obj, **naming(secret(provider, f"{name}-other", THIRD)))
    caught_up(provider, obj)
    assert aws.passwords(kind, name) == {THIRD}


@pytest.mark.parametrize("login", [database_login, cache_login])
def test_a_password_that_changes_before_a_restart_is_never_sent(provider, aws, name, login):
    obj, naming, kind = login(provider, name)
    caught_up(provider, obj)

    with provider.stopped("shop"):
        edit(provider, obj, **naming(secret(provider, f"{name}-other", SECOND)))
    caught_up(provider, obj)

    assert aws.passwords(kind, name) == {FIRST}


def test_a_cloud_sql_user_follows_its_secret_and_across_a_restart_only_its_policy(provider, name):
    gcp, kube = provider.cloud("gcp"), provider.kube
    instance = {
        "region": "europe-west1",
        "databaseVersion": "POSTGRES_16",
        "settings": {"tier": "db-g1-small"},
    }
    user = {"instance": name, "passwordSecretRef": secret(provider, name, FIRST)}
    kube.apply(
        ref("sql.gcp.m.upbound.io/v1beta1", "DatabaseInstance", name, "shop", spec={"forProvider": instance})
    )
    obj = kube.apply(ref("sql.gcp.m.upbound.io/v1beta1", "User", name, "shop", spec={"forProvider": user}))
    kube.wait(obj, lambda found: is_true(found, "Ready"), "ready")

    secret(provider, name, SECOND)
    provider.poll("shop")
    until(lambda: gcp.passwords("DatabaseClaim", name) == {SECOND}, "the Secret's new password")

    with provider.stopped("shop"):
        secret(provider, name, THIRD)
    edit(provider, obj, deletionPolicy="ABANDON")
    kube.wait(obj, lambda found: dig(found, "status", "atProvider", "deletionPolicy"), "updated")
    assert gcp.passwords("DatabaseClaim", name) == {SECOND}

    with provider.stopped("shop"):
        edit(provider, obj, passwordPolicy={"allowedFailedAttempts": 2})
    kube.wait(obj, lambda found: dig(found, "status", "atProvider", "passwordPolicy"), "updated")
    assert gcp.passwords("DatabaseClaim", name) == {THIRD}


def test_a_write_only_password_is_sent_with_a_new_version_which_shows_only_then(provider, aws, name):
    make_database(aws, name)
    obj = adopt_database(provider, name)
    caught_up(provider, obj)

    with provider.faults.lag("shop", "update", "Instance"):
        with provider.stopped("shop"):
            edit(provider, obj, passwordWoSecretRef=secret(provider, name, SECOND), passwordWoVersion=2)
        until(lambda: provider.running("shop", "update", "Instance"), "the update to begin")
        assert not provider.kube.get(obj)["status"]["atProvider"].get("passwordWoVersion")
    provider.kube.wait(
        obj, lambda found: found["status"]["atProvider"].get("passwordWoVersion") == 2, "applied"
    )
    assert aws.passwords("DatabaseClaim", name) == {SECOND}

    secret(provider, name, THIRD)
    caught_up(provider, obj)
    assert aws.passwords("DatabaseClaim", name) == {SECOND}, "the version is the same"


def test_a_version_that_comes_with_the_first_read_shows_although_its_password_was_never_sent(
    provider, aws, name
):
    make_database(aws, name)

    obj = adopt_database(
        provider, name, passwordWoSecretRef=secret(provider, name, SECOND), passwordWoVersion=2
    )

    assert caught_up(provider, obj)["passwordWoVersion"] == 2
    assert aws.passwords("DatabaseClaim", name) == {FIRST}


TUNED = {
    "EnableIAMDatabaseAuthentication": True,
    "EnableCloudwatchLogsExports": ["postgresql"],
    "MonitoringInterval": 60,
    "MonitoringRoleArn": f"arn:aws:iam::{ACCOUNT}:role/monitoring",
    "EnablePerformanceInsights": True,
    "AutoMinorVersionUpgrade": False,
    "DedicatedLogVolume": True,
    "EnableCustomerOwnedIp": True,
    "Domain": "d-1234567890",
    "BackupRetentionPeriod": 21,
    "MultiAZ": True,
    "Tags": [{"Key": "backup", "Value": "daily"}, {"Key": "team", "Value": "legacy"}],
}


def settings(aws, name):
    """Return those of TUNED that are on, as RDS itself describes them."""
    [instance] = aws.rds.describe_db_instances(DBInstanceIdentifier=name)["DBInstances"]
    keys = (
        *("IAMDatabaseAuthenticationEnabled", "EnabledCloudwatchLogsExports", "MonitoringInterval"),
        *("PerformanceInsightsEnabled", "AutoMinorVersionUpgrade", "DedicatedLogVolume"),
        *("CustomerOwnedIpEnabled", "DomainMemberships", "BackupRetentionPeriod", "MultiAZ"),
    )
    tags = {tag["Key"]: tag["Value"] for tag in instance["TagList"] if tag["Key"] in ("backup", "team")}
    return {key: instance[key] for key in keys if instance.get(key)} | tags


def test_a_database_loses_the_settings_and_tags_that_its_spec_omits_unless_they_are_computed(
    provider, aws, name
):
    make_database(aws, name, **TUNED)
    assert len(settings(aws, name)) == 11

    caught_up(provider, adopt_database(provider, name))

    assert settings(aws, name) == {
        "AutoMinorVersionUpgrade": True,
        "BackupRetentionPeriod": 21,
        "MultiAZ": True,
    }


def test_what_is_only_in_init_provider_is_left_as_the_cloud_has_it_whatever_its_value(provider, aws, name):
    make_database(aws, name, **TUNED, StorageEncrypted=True)
    initial = {
        "storageEncrypted": False,
        "monitoringInterval": 5,
        "enabledCloudwatchLogsExports": ["upgrade"],
        "autoMinorVersionUpgrade": True,
        "tags": {"backup": "never"},
    }

    caught_up(provider, adopt_database(provider, name, initial, tags={"owner": "payments"}))

    assert settings(aws, name) == {
        "MonitoringInterval": 60,
        "EnabledCloudwatchLogsExports": ["postgresql"],
        "BackupRetentionPeriod": 21,
        "MultiAZ": True,
        "backup": "daily",
    }


@pytest.mark.parametrize("initial", [None, {"replicateSourceDb": "any"}], ids=["omitted", "in initProvider"])
def test_a_replica_is_promoted_if_its_source_is_omitted(provider, aws, name, initial):
    make_database(aws, f"{name}-source")
    aws.rds.create_db_instance_read_replica(
        DBInstanceIdentifier=name, SourceDBInstanceIdentifier=f"{name}-source"
    )

    shown = caught_up(provider, adopt_database(provider, name, initial))

    assert shown["replicateSourceDb"] == (f"{name}-source" if initial else "")


def test_a_change_waits_for_the_window_and_a_status_that_is_set_by_hand_shows(provider, aws, name):
    def shown(field):
        return provider.kube.get(obj)["status"]["atProvider"][field]

    make_database(aws, name)
    obj = adopt_database(provider, name, applyImmediately=False, instanceClass="db.m7g.large")
    until(lambda: "ModifyDBInstance" in [call.operation for call in aws.api.writes(name)], "the change")
    assert aws.store("DatabaseClaim", name)["instanceClass"] == "db.t4g.small"

    aws.open_maintenance_window(name)
    until(lambda: shown("instanceClass") == "db.m7g.large", "the new class")

    aws.set_database_status(name, "stopped")
    provider.poll("shop")
    until(lambda: shown("status") == "stopped", "the new status")


def adopted_cache(provider, name, **arguments):
    provider.cloud("aws").elasticache.create_replication_group(
        ReplicationGroupId=name, ReplicationGroupDescription="legacy", Engine="valkey", **arguments
    )
    fields = {"region": REGION, "description": "legacy", "applyImmediately": True}
    return adopt(provider, "elasticache.aws", "ReplicationGroup", name, fields)


def test_a_cache_loses_its_users_snapshots_and_logs_but_not_the_topic_that_is_never_read(provider, aws, name):
    api, topic = aws.elasticache, f"arn:aws:sns:{REGION}:{ACCOUNT}:alerts"
    api.create_user_group(UserGroupId=name, Engine="valkey", UserIds=["default"])
    log = {
        "LogType": "slow-log",
        "LogFormat": "json",
        "DestinationType": "cloudwatch-logs",
        "DestinationDetails": {"CloudWatchLogsDetails": {"LogGroup": "slow"}},
    }
    tuned = {"UserGroupIds": [name], "SnapshotRetentionLimit": 7, "LogDeliveryConfigurations": [log]}

    caught_up(provider, adopted_cache(provider, name, **tuned, NotificationTopicArn=topic))

    [cache] = api.describe_replication_groups(ReplicationGroupId=name)["ReplicationGroups"]
    [node] = api.describe_cache_clusters(CacheClusterId=f"{name}-001")["CacheClusters"]
    assert [cache[setting] for setting in tuned] == [[], 0, []]
    assert node["NotificationConfiguration"]["TopicArn"] == topic


def adopted_database(provider, name, **arguments):
    make_database(provider.cloud("aws"), name, **arguments)
    return adopt_database(provider, name)


@pytest.mark.parametrize(
    ("adopted", "arguments", "argument"),
    [
        (adopted_database, {"StorageEncrypted": True}, "storage_encrypted"),
        (adopted_database, {"CustomIamInstanceProfile": "AWSRDSCustom"}, "custom_iam_instance_profile"),
        (adopted_cache, {"KmsKeyId": "a-key"}, "kms_key_id"),
        (adopted_cache, {"Port": 6380}, "port"),
    ],
)
def test_omitting_a_fixed_field_asks_for_a_replacement(provider, aws, name, adopted, arguments, argument):
    obj = adopted(provider, name, **arguments)

    refused = reaches(provider, obj, "rds-instance.replacement-refused")

    assert f'cannot change the value of the argument "{argument}"' in condition(refused, "Synced")["message"]
    assert aws.api.writes(name) == []

"""The tables that the in-memory cloud runs on agree with the clouds' API models and with the captures."""

import pytest

from tests import crds
from tests.accepted.oracles import google, iam_actions
from tests.facts import FACTS, aws, facts_of, gcp, sources
from tests.shared import OBSERVED, observed
from tests.world.cloud import dig, resource_for


def each(selected):
    return pytest.mark.parametrize("facts", selected, ids=lambda f: f"{f.api_version.split('.')[0]}-{f.kind}")


# Create-only in CloudFormation, but no field of the provider's: the external name, or not offered.
NO_FIELD = sources.folded(
    {"BucketName", "BucketNamePrefix", "BucketNamespace", "ReplicationGroupId", "UserId", "UserGroupId"}
    | {"RoleName", "DBClusterIdentifier", "DBSystemId", "SourceRegion"}
)
# CloudFormation can change these, at times by replacing the resource. The provider cannot.
PROVIDER_ONLY = {
    aws.BUCKET: {"objectLockEnabled"},
    aws.INSTANCE: {"engine", "availabilityZone", "snapshotIdentifier", "restoreToPointInTime"},
    aws.REPLICATION_GROUP: {"engine", "transitEncryptionEnabled"},
}


@each([facts for facts in aws.TYPES if facts.model])
def test_the_immutable_fields_are_cloudformations_create_only_properties(facts):
    ours = {*facts.immutable, *facts.origin, facts.name_field} - {""} - PROVIDER_ONLY.get(facts, set())

    assert sources.folded(ours) == sources.create_only(facts.model) - NO_FIELD


@pytest.mark.parametrize(
    ("facts", "service", "resource", "changed_otherwise"),
    [
        (aws.INSTANCE, "rds", "DBInstance", {"Port", "EnableCloudwatchLogsExports"}),
        (aws.USER, "elasticache", "User", set()),
        (
            aws.REPLICATION_GROUP,
            "elasticache",
            "ReplicationGroup",
            {"NodeGroupConfiguration", "NumCacheClusters", "NumNodeGroups", "ReplicasPerNodeGroup"}
            | {"UserGroupIds", "ServerlessCacheSnapshotName"},
        ),
    ],
    ids=["instance", "user", "replication-group"],
)
def test_what_create_takes_and_modify_does_not_is_immutable(facts, service, resource, changed_otherwise):
    create, modify = (set(sources.parameters(service, verb + resource)) for verb in ("Create", "Modify"))

    fixed = sources.folded(create - modify - changed_otherwise - {"Tags"}) - NO_FIELD

    assert fixed
    assert fixed <= sources.folded({*facts.immutable, *facts.origin})


@each([gcp.TOPIC, gcp.SUBSCRIPTION])
def test_what_google_calls_immutable_is(facts):
    api, name = facts.model.split()
    fields = google(api)[name]["properties"]

    marked = {field for field, schema in fields.items() if "Immutable." in schema["description"]}

    assert marked
    assert marked <= set(facts.immutable)


@each([facts for facts in FACTS.values() if facts.protections])
def test_a_protection_is_the_clouds_own_exactly_if_its_api_has_the_field(facts):
    assert {path: protection.in_cloud for path, protection in facts.protections.items()} == {
        path: sources.api_has(facts, path) for path in facts.protections
    }


@each([facts for facts in FACTS.values() if facts.lifecycle == "data"])
def test_no_deletion_protection_of_the_apis_is_left_out(facts):
    has_settings = facts.model.startswith("sqladmin")
    candidates = ["deletionProtection", f"{'settings.' * has_settings}deletionProtectionEnabled"]

    assert {path for path in candidates if sources.api_has(facts, path)} <= facts.protections.keys()


def test_the_states_agree_with_the_rds_waiter_and_cloud_sqls_list():
    rds, sql = aws.INSTANCE.states, gcp.SQL_INSTANCE.states
    policies = sources.google_field(gcp.SQL_INSTANCE.model, sql.path)["enum"]

    for status, outcome in sources.waiter("rds", "DBInstanceAvailable").items():
        assert status in {"success": rds.serving, "failure": rds.broken}[outcome]
    assert {*sql.serving, *sql.broken} == {policy for policy in policies if "UNSPECIFIED" not in policy}


def test_a_queues_defaults_are_those_that_sqs_documents():
    documented = sources.queue_defaults()
    ours = {field.lower(): value for field, value in aws.QUEUE.defaults.items() if type(value) is int}
    del ours["maxmessagesize"]

    assert ours == {field: documented[field] for field in ours}


@pytest.mark.parametrize(
    ("facts", "path", "value", "words"),
    [
        (gcp.BUCKET, "storageClass", "STANDARD", "default to STANDARD"),
        (gcp.REDIS_INSTANCE, "authEnabled", False, 'Default value is "false"'),
        (gcp.REDIS_INSTANCE, "connectMode", "DIRECT_PEERING", "defaults to DIRECT_PEERING"),
        (gcp.REDIS_INSTANCE, "redisVersion", "REDIS_7_0", "7.0 compatibility (default)"),
        (gcp.REDIS_INSTANCE, "transitEncryptionMode", "DISABLED", "If not provided, TLS is disabled"),
        (gcp.SUBSCRIPTION, "ackDeadlineSeconds", 10, "default value of 10 seconds"),
        (gcp.SUBSCRIPTION, "expirationPolicy", {"ttl": "2678400s"}, "`ttl` of 31 days"),
        (gcp.SUBSCRIPTION, "messageRetentionDuration", "604800s", "Defaults to 7 days"),
    ],
    ids=lambda value: getattr(value, "kind", ""),
)
def test_googles_defaults_are_those_that_it_documents(facts, path, value, words):
    assert facts.defaults[path] == value
    assert words in sources.google_field(facts.model, path)["description"]


@pytest.mark.parametrize("name", [name for name in OBSERVED if name.endswith(".settled")])
def test_the_cloud_shows_of_a_spec_only_what_the_real_provider_did(name):
    real = observed(name)
    asked, shown = real["spec"]["forProvider"], real["status"]["atProvider"]

    added = {field: value for field, value in resource_for(real).items() if field not in asked}

    assert added.keys() <= shown.keys()
    for path, default in facts_of(real["apiVersion"], real["kind"]).defaults.items():
        assert path in asked or shown[path] == default
    if "tagsAll" in added:
        assert added["tagsAll"] == shown["tagsAll"]


@each([facts for facts in aws.TYPES if facts.created_with])
def test_the_action_that_creates_a_store_is_one_of_iams(facts):
    assert facts.created_with.lower() in iam_actions()


@pytest.mark.provider_crds
@each(FACTS.values())
def test_every_path_is_a_field_of_the_providers_crd(facts):
    schema = crds.schema(*facts.type)
    paths = [*facts.place, *facts.immutable, *facts.origin, *facts.defaults, *facts.computed, *facts.growing]
    paths += facts.unrecorded
    paths += [*facts.protections, *(facts.tags or ())[:2], *([facts.parent.field] if facts.parent else ())]

    def exists(path):
        sides = (f"spec.forProvider.{path}", f"status.atProvider.{path}")
        return any(dig(schema, "properties." + side.replace(".", ".properties.")) for side in sides)

    assert [path for path in paths if not exists(path)] == []

"""What Holdfast does not set, it does not change, and keeping it costs the provider no writes."""

import json

import pytest

from function.api import names
from tests.cluster.harness.objects import dig
from tests.cluster.harness.provider.aws.common import ACCOUNT, REGION
from tests.cluster.harness.team import STORAGE, Team, cloud_name
from tests.cluster.harness.waiting import until
from tests.cluster.proofs import legacy
from tests.cluster.proofs.steps import comes_to_rest

pytestmark = pytest.mark.side_by_side

KEY = f"arn:aws:kms:{REGION}:{ACCOUNT}:key/legacy"
THEIRS = {"backup": "daily", "example.com/team": "legacy"}
TUNED = {
    "EnableIAMDatabaseAuthentication": True,
    "MonitoringInterval": 60,
    "MonitoringRoleArn": f"arn:aws:iam::{ACCOUNT}:role/monitoring",
    "EnablePerformanceInsights": True,
    "AutoMinorVersionUpgrade": False,
}
DATABASE_SETTINGS = {
    "iamDatabaseAuthenticationEnabled": True,
    "monitoringInterval": 60,
    "performanceInsightsEnabled": True,
    "autoMinorVersionUpgrade": False,
}
SLOW_LOG = {
    "LogType": "slow-log",
    "LogFormat": "json",
    "DestinationType": "cloudwatch-logs",
    "DestinationDetails": {"CloudWatchLogsDetails": {"LogGroup": "slow"}},
}
MANAGED_KIND = {"BucketClaim": "Bucket", "CacheClaim": "ReplicationGroup", "DatabaseClaim": "Instance"}


def listed(tags):
    return [{"Key": key, "Value": value} for key, value in tags.items()]


def shown(team, claim):
    """Return the settings and the tags of a stored claim's store."""
    store = team.store(claim)
    return store.get("Bucket") or store.get("cache") or store


def has(found, wanted):
    return {key: found.get(key) for key in wanted} == wanted


def take_over(team, claim):
    """Hand an import to Full, and return what the cloud shows when the provider has done."""
    claim["spec"]["management"] = "Full"
    team.bring_up(claim)
    comes_to_rest(team)
    store = shown(team, *team.ready(claim))
    assert has(store["tags"], {"owner": "payments", **THEIRS})
    return store


def test_an_imported_database_keeps_its_key_its_settings_and_its_tags(plane):
    with Team(plane, "aws", "keep-database") as team:
        more = {"StorageEncrypted": True, "KmsKeyId": KEY, "EnableCloudwatchLogsExports": ["postgresql"]}

        store = take_over(team, legacy.database(team, **TUNED, **more, Tags=listed(THEIRS)))

        assert has(
            store, DATABASE_SETTINGS | {"kmsKeyId": KEY, "enabledCloudwatchLogsExports": ["postgresql"]}
        )
        assert store["masterUserSecret"]


def test_an_imported_cache_keeps_its_key_port_users_snapshots_logs_and_tags(plane):
    with Team(plane, "aws", "keep-cache") as team:
        users = f"users-{team.namespace}"
        team.cloud.elasticache.create_user_group(UserGroupId=users, Engine="valkey", UserIds=["default"])
        fixed = {"KmsKeyId": KEY, "Port": 6380}
        tuned = {
            "UserGroupIds": [users],
            "SnapshotRetentionLimit": 7,
            "LogDeliveryConfigurations": [SLOW_LOG],
        }

        store = take_over(team, legacy.cache(team, **fixed, **tuned, Tags=listed(THEIRS)))

        assert has(
            store, {"kmsKeyId": KEY, "port": 6380, "userGroupIds": [users], "snapshotRetentionLimit": 7}
        )
        assert [log["destination"] for log in store["logDeliveryConfiguration"]] == ["slow"]


def tag_by_hand(team, claim, tags):
    store = shown(team, claim)
    if claim["kind"] == "BucketClaim":
        team.cloud.s3.put_bucket_tagging(Bucket=store["id"], Tagging={"TagSet": listed(store["tags"] | tags)})
    else:
        api = team.cloud.rds if claim["kind"] == "DatabaseClaim" else team.cloud.elasticache
        api.add_tags_to_resource(ResourceName=store["arn"], Tags=listed(tags))
    team.provider.poll(team.namespace)


def let_the_restoring_end(team, claim):
    """Date the others' tags back in the store's notes, in place of waiting ten minutes."""

    def left_alone():
        [part] = team.parts(MANAGED_KIND[claim["kind"]])
        if THEIRS.keys() <= dig(part, "spec", "initProvider", "tags", default={}).keys():
            return True
        notes = json.loads(part["metadata"]["annotations"][names.NOTES])
        notes["theirTags"] = dict.fromkeys(THEIRS, "2020-01-01T00:00:00Z")
        team.kube.patch(part, {"metadata": {"annotations": {names.NOTES: json.dumps(notes)}}})
        return False

    until(left_alone, "the tags to be left to their owner", every=5)


@pytest.mark.parametrize("kind", STORAGE)
def test_the_tags_of_others_stay_theirs_and_one_that_the_claim_set_can_be_removed(plane, kind):
    with Team(plane, "aws", "keep-tags") as team:
        [stored] = team.bring_up(team.claim(kind, tags={"tier": "gold"}))

        tag_by_hand(team, stored, THEIRS)
        until(
            lambda: any("backup" in p["spec"]["forProvider"].get("tags", {}) for p in team.parts()), "notice"
        )
        comes_to_rest(team)
        assert has(shown(team, stored)["tags"], THEIRS)

        let_the_restoring_end(team, stored)
        comes_to_rest(team)
        tag_by_hand(team, stored, {"backup": "weekly"})
        team.bring_up(team.claim(kind, owner="billing"))
        comes_to_rest(team)

        assert has(
            shown(team, stored)["tags"], THEIRS | {"backup": "weekly", "owner": "billing", "tier": None}
        )


def tune_by_hand(team, claim):
    """Bring a database up and change it in the console. Return the claim as stored, after an edit of it."""
    [stored] = team.bring_up(claim)
    comes_to_rest(team)
    team.cloud.rds.modify_db_instance(DBInstanceIdentifier=cloud_name(stored), **TUNED, ApplyImmediately=True)
    tag_by_hand(team, stored, THEIRS)
    # An edit in the same instant could cost the provider its status update, the only one to show the tags.
    [part] = team.parts("Instance")
    team.kube.wait(part, lambda found: dig(found, "status", "atProvider", "tagsAll", "backup"), "tagged")
    claim["spec"]["backupRetentionDays"] = 14
    team.bring_up(claim)
    comes_to_rest(team)
    return stored


def test_a_database_keeps_what_was_turned_on_in_the_console(plane):
    with Team(plane, "aws", "keep-console") as team:
        store = shown(team, tune_by_hand(team, team.claim("DatabaseClaim")))

        assert has(store, DATABASE_SETTINGS)
        assert has(store["tags"], THEIRS)


def test_twin_that_lists_only_its_own_fields_resets_the_settings_and_strips_the_tags(plane, twins):
    with Team(plane, "aws", "no-keeping") as team:
        store = shown(team, tune_by_hand(team, twins.without("keeping", team.claim("DatabaseClaim"))))

        assert not any(store[name] == value for name, value in DATABASE_SETTINGS.items())
        assert not store["tags"].keys() & THEIRS.keys()


def test_a_bucket_that_clears_its_delete_markers_comes_to_rest(plane):
    with Team(plane, "aws", "markers") as team:
        claim = team.claim("BucketClaim", expireOldVersionsAfterDays=30)
        team.bring_up(claim)

        comes_to_rest(team)

        rules = team.store(*team.ready(claim))["BucketLifecycleConfiguration"]["rule"]
        assert any(
            block["expiredObjectDeleteMarker"] for rule in rules for block in rule.get("expiration", [])
        )

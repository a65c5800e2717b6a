"""What everyday tools need from a bucket and its grants."""

import json
from fnmatch import filter as matching

import pytest

from tests.accepted import oracles
from tests.ceiling.support import allows, ceiling, listed
from tests.day_two.checked import CheckedWorld
from tests.world import bucket, cache, database, environment, identity, queue, use
from tests.world.claims import KEY_ARN

ACCOUNT = {"aws:ResourceAccount": "111122223333"}


def expirations(**spec):
    rules = CheckedWorld("aws").up(bucket(**spec)).in_cloud("lifecycle")["rule"]
    return [each for rule in rules for each in rule.get("expiration", ())]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ({"expireOldVersionsAfterDays": 7}, [{"expiredObjectDeleteMarker": True}]),
        # S3 clears them by itself under an expiry in days.
        ({"expireOldVersionsAfterDays": 7, "expireAfterDays": 30}, [{"days": 30}]),
        ({}, []),
    ],
)
def test_delete_markers_are_cleared_once_their_old_versions_expire(spec, expected):
    assert expirations(**spec) == expected


def policies(claim):
    return [
        json.loads(part["spec"]["forProvider"]["policy"])
        for part in claim.parts.values()
        if part["kind"] == "RolePolicy"
    ]


def test_aws_s3_sync_is_granted_within_the_boundary_and_a_reader_cannot_write_tags():
    world, (source, target) = CheckedWorld("aws"), (bucket("source"), bucket("target"))
    arns = {each["metadata"]["name"]: world.up(each).status["outputs"]["arn"] for each in (source, target)}
    granted = policies(world.up(identity(use(source, "Read"), use(target))))
    needed = [
        *(("s3:ListBucket", arn) for arn in arns.values()),
        *((f"s3:{action}", f"{arns['source']}/a") for action in ("GetObject", "GetObjectTagging")),
        *((f"s3:{action}", f"{arns['target']}/a") for action in ("PutObject", "PutObjectTagging")),
    ]

    for policy in (granted, ceiling(environment())["boundary"]):
        assert [each for each in needed if not allows(policy, *each, ACCOUNT)] == []
    assert not allows(granted, "s3:PutObjectTagging", f"{arns['source']}/a", ACCOUNT)


@pytest.mark.parametrize("level", ["Read", "ReadWrite"])
def test_gcloud_storage_rsync_can_read_the_bucket_itself_within_the_ceiling(level):
    claim = CheckedWorld("gcp").up(bucket(), identity(use(bucket(), level)))

    roles = {
        part["spec"]["forProvider"]["role"]
        for part in claim.parts.values()
        if part["kind"] == "BucketIAMMember"
    }

    (grantor,) = [
        each for each in ceiling(environment("gcp"))["bindings"] if each["role"] == "roles/storage.admin"
    ]
    assert "roles/storage.legacyBucketReader" in roles
    assert all(f'"{role}"' in grantor["condition"]["expression"] for role in roles)


@pytest.mark.slow
def test_every_action_in_a_grant_or_a_ceiling_exists():
    section = {"kmsKeyArn": KEY_ARN, "oidcIssuer": None, "podIdentityCluster": "prod"}
    stores, known = (bucket(), cache(), database(), queue(deadLetterAfter=5)), oracles.iam_actions()
    granted = policies(CheckedWorld("aws", aws=section).up(*stores, identity(*map(use, stores))))

    actions = {
        action
        for policy in (*granted, *ceiling(environment(aws=section)).values())
        for statement in policy["Statement"]
        for action in listed(statement["Action"])
    }

    assert len(actions) > 80
    assert [each for each in actions if not matching(known, each.lower())] == []

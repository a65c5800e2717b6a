"""The AWS account, and the questions that tests put to it."""

import copy
import os
from contextlib import contextmanager
from functools import cached_property
from unittest import mock

import boto3
import moto

from tests.cluster.harness.provider.aws import elasticache, iam, rds, s3
from tests.cluster.harness.provider.aws.common import ACCOUNT, REGION, stored_objects, unless_missing
from tests.cluster.harness.provider.cloud import Cloud, locked
from tests.cluster.harness.provider.service import Managed


@contextmanager
def account():
    """Give an account in which every boto3 call is answered by moto, inside this process."""
    # Every cluster of a run shares moto's state, so one that ends must not reset it.
    core = {
        "reset_boto3_session": False,
        "passthrough": {"urls": [r"https?://(127\.0\.0\.\d+|localhost)\b.*"]},
    }
    mocked = moto.mock_aws(config={"iam": {"load_aws_managed_policies": True}, "core": core})
    with mock.patch.dict(os.environ, MOTO_ACCOUNT_ID=ACCOUNT):
        mocked.start(reset=False)
        try:
            yield Aws()
        finally:
            mocked.stop(remove_data=False)


class Aws(Cloud):
    name = "aws"

    def __init__(self):
        super().__init__(iam, s3, rds, elasticache)
        self._session = boto3.Session("moto", "moto", region_name=REGION)

    iam = cached_property(lambda self: self._session.client("iam"))
    s3 = cached_property(lambda self: self._session.client("s3"))
    rds = cached_property(lambda self: self._session.client("rds"))

    @locked
    def store(self, kind, name):
        return {"BucketClaim": self._bucket, "CacheClaim": self._cache, "DatabaseClaim": self._database}[
            kind
        ](name)

    def _bucket(self, name):
        managed = Managed(name, {"bucket": name})
        if not self.service(s3.Bucket).read(managed):
            return None
        return {service.kind: self.service(service).read(managed) for service in s3.SERVICES}

    def _cache(self, name):
        cache = self.service(elasticache.ReplicationGroup).read(Managed(name, {}))
        if not cache:
            return None
        groups = [
            self.service(elasticache.UserGroup).records.get(key) for key in cache.get("userGroupIds", [])
        ]
        users = self.service(elasticache.User).records
        logins = [users.get(key) for group in groups if group for key in group["userIds"]]
        return copy.deepcopy({"cache": cache, "groups": groups, "users": logins})

    def _database(self, name):
        return self.service(rds.Instance).read(Managed(name, {"identifier": name}))

    @locked
    def put_object(self, bucket, key, text):
        stored_objects().put_object(bucket, key, text.encode())

    @locked
    def objects(self, bucket):
        listed = unless_missing(self.s3.list_objects_v2, Bucket=bucket) or {}
        keys = [item["Key"] for item in listed.get("Contents", [])]
        return {key: stored_objects().get_object(bucket, key).value.decode() for key in keys}

    @locked
    def delete_bucket(self, name):
        self.service(s3.Bucket).delete(Managed(name, {"forceDestroy": True}))

    @locked
    def leftovers(self, identity):
        associations = self.service(iam.PodIdentityAssociation).records
        found = [key for key, record in associations.items() if record["roleArn"].endswith(f"/{identity}")]
        role = {"RoleName": identity}
        if unless_missing(self.iam.get_role, **role):
            found.append(f"role {identity}")
            for name in self.iam.list_role_policies(**role)["PolicyNames"]:
                found.append(f"grant {self.iam.get_role_policy(**role, PolicyName=name)['PolicyDocument']}")
            attached = self.iam.list_attached_role_policies(**role)["AttachedPolicies"]
            found += [f"grant {policy['PolicyArn']}" for policy in attached]
        return found

"""The AWS account, and the questions that tests put to it."""

import importlib
import os
from contextlib import contextmanager
from functools import cached_property
from unittest import mock

import boto3
import moto
from botocore.config import Config
from moto.backends import get_backend

from tests.cluster.harness.provider.aws import elasticache, iam, rds, s3, sqs
from tests.cluster.harness.provider.aws.api import Api
from tests.cluster.harness.provider.aws.common import ACCOUNT, REGION, stored_objects, unless_missing
from tests.cluster.harness.provider.cloud import Cloud, locked
from tests.cluster.harness.provider.service import Managed


@contextmanager
def account():
    """Give an account in which every boto3 call is answered by moto, inside this process."""
    for service in ("s3", "rds", "elasticache", "sqs"):  # Only now, because moto takes seconds to load them.
        importlib.import_module(f"{__package__}.gaps.{service}")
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
        super().__init__(iam, s3, rds, elasticache, sqs)
        self.api = Api()
        self._session = boto3.Session("moto", "moto", region_name=REGION)

    @locked
    def client(self, service):
        """Return a boto3 client, for doing by hand what somebody with rights in the account might."""
        return self._session.client(service, config=Config(s3={"addressing_style": "path"}))

    @contextmanager
    def as_provider(self):
        with self.lock, self.api.as_provider():
            yield

    iam = cached_property(lambda self: self.client("iam"))
    s3 = cached_property(lambda self: self.client("s3"))
    rds = cached_property(lambda self: self.client("rds"))
    elasticache = cached_property(lambda self: self.client("elasticache"))
    sqs = cached_property(lambda self: self.client("sqs"))

    @locked
    def store(self, kind, name):
        return {
            "BucketClaim": self._bucket,
            "CacheClaim": self._cache,
            "DatabaseClaim": self._database,
            "QueueClaim": self._queue,
        }[kind](name)

    def _bucket(self, name):
        managed = Managed(name, {"bucket": name})
        if not self.service(s3.Bucket).read(managed):
            return None
        return {service.kind: self.service(service).read(managed) for service in s3.SERVICES}

    def _cache(self, name):
        cache = self._read(elasticache.ReplicationGroup, name)
        if not cache:
            return None
        groups = [self._read(elasticache.UserGroup, key) for key in cache["userGroupIds"] or []]
        users = [self._read(elasticache.User, key) for group in groups if group for key in group["userIds"]]
        return {"cache": cache, "groups": groups, "users": users}

    def _read(self, service, name):
        return self.service(service).read(Managed(name, {}))

    def _database(self, name):
        return self.service(rds.Instance).read(Managed(name, {"identifier": name}))

    def _queue(self, name):
        found = unless_missing(self.sqs.get_queue_url, QueueName=name)
        return found and self._read(sqs.Queue, found["QueueUrl"])

    @locked
    def passwords(self, kind, name):
        """Also takes the kind `User`, for one ElastiCache user. A password that RDS manages is left out."""
        caches = get_backend("elasticache")[ACCOUNT][REGION]
        if kind == "DatabaseClaim":
            held = [getattr(self._instance(name), "_master_user_password", None)]
        elif kind == "User":
            held = caches.users[name].passwords
        else:
            users = [caches.users[user["id"]] for user in self._cache(name)["users"] if user]
            held = [caches.replication_groups[name].auth_token, *(p for u in users for p in u.passwords)]
        return set(held) - {None}

    @locked
    def set_database_status(self, name, status):
        self._instance(name).status = status

    @locked
    def open_maintenance_window(self, name):
        """Apply the changes that a database has been keeping for its window."""
        self._instance(name).update(apply_immediately=True)

    def _instance(self, name):
        return get_backend("rds")[ACCOUNT][REGION].databases[name]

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

    def send(self, url, text):
        self.sqs.send_message(QueueUrl=url, MessageBody=text)

    def receive(self, url):
        answer = self.sqs.receive_message(QueueUrl=url, MaxNumberOfMessages=10, VisibilityTimeout=0)
        return [message["Body"] for message in answer.get("Messages", [])]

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

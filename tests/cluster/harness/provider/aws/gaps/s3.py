"""S3: tags that come with a new bucket, conditions in its policy, and the blocking of SSE-C."""

import json

import xmltodict
from moto.iam.access_control import IAMPolicy
from moto.s3.models import FakeBucket, S3Backend
from moto.s3.responses import S3Response

from tests.cluster.harness.provider.aws.gaps import around


@around(S3Response, "_bucket_response_put")
def create_with_tags(put, response, request, bucket, query):
    answer = put(response, request, bucket, query)
    if not query and response.body:
        configuration = xmltodict.parse(response.body, force_list=("Tag",))["CreateBucketConfiguration"]
        if tags := (configuration.get("Tags") or {}).get("Tag"):
            response.backend.put_bucket_tagging(bucket, {tag["Key"]: tag["Value"] or "" for tag in tags})
    return answer


@around(FakeBucket, "get_permission")
def without_conditional_statements(permission, bucket, action, resource):
    """Moto ignores conditions, so a denial of plain HTTP, or of a borrower, would shut everybody out."""
    if not bucket.policy:
        return permission(bucket, action, resource)
    policy = json.loads(bucket.policy)
    policy["Statement"] = [statement for statement in policy["Statement"] if "Condition" not in statement]
    return IAMPolicy(json.dumps(policy)).is_action_permitted(action, resource)


@around(S3Backend, "put_bucket_encryption")
def remember_blocked_type(put, backend, bucket_name, encryption):
    """A put that omits the setting leaves it as it is."""
    if blocked := encryption["Rule"].get("BlockedEncryptionTypes"):
        backend.get_bucket(bucket_name).blocked_type = blocked["EncryptionType"]
    put(backend, bucket_name, encryption)


@around(S3Response, "serialized")
def show_blocked_type(serialize, response, answer):
    if response.data.get("Action") == "GetBucketEncryption" and isinstance(answer.result, dict):
        blocked = getattr(response.backend.get_bucket(response.bucket_name), "blocked_type", "SSE-C")
        [rule] = answer.result["ServerSideEncryptionConfiguration"]["Rules"]
        rule["BlockedEncryptionTypes"] = {"EncryptionType": [blocked]}
    return serialize(response, answer)

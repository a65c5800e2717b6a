"""Google Cloud, as provider-upjet-gcp 3.0 shows it.

We have no capture of this provider, and Google's discovery documents seldom say that a field is immutable.
So `immutable` (ForceNew) and `computed` were read in the schemas of terraform-provider-google 7.39.
"""

from tests.facts.model import TOKEN, Facts, Parent, Protection, States, Tags, outside

PROJECT_NUMBERS = {"shop-prod": 123456789012}
STORAGE, REDIS, SQL, PUBSUB, PLATFORM = (
    f"{service}.gcp.m.upbound.io/v1beta1"
    for service in ("storage", "redis", "sql", "pubsub", "cloudplatform")
)
LABELS = Tags("labels", "effectiveLabels", replaced=False)
PROJECT = ("project",)


def _bucket(_, fields):
    number = PROJECT_NUMBERS.get(fields.get("project"))
    return {"projectNumber": fields.get("projectNumber", number)} if number else {}


BUCKET = Facts(
    STORAGE,
    "Bucket",
    "data",
    "storage.v1 Bucket",
    LABELS,
    listed=("storage.googleapis.com/Bucket //storage.googleapis.com/{name}",),
    created_with="roles/storage.admin",
    place=PROJECT,
    immutable=("location", "customPlacementConfig", "enableObjectRetention", "hierarchicalNamespace"),
    defaults={"storageClass": "STANDARD"},
    computed=("projectNumber", "softDeletePolicy"),
    # It guards only a bucket with objects in it. Every bucket here has some.
    protections={"forceDestroy": Protection(on=False, in_cloud=False)},
    outputs=_bucket,
)


def _redis(_, fields):
    if fields["transitEncryptionMode"] == "DISABLED":
        return {"host": TOKEN, "port": 6379}
    return {"host": TOKEN, "port": 6378, "serverCaCerts": [{"cert": f"{TOKEN}-authority"}]}


_REDIS_PLACEMENT = ("alternativeLocationId", "authorizedNetwork", "locationId", "reservedIpRange")
REDIS_INSTANCE = Facts(
    REDIS,
    "Instance",
    "data",
    "redis.v1 Instance",
    LABELS,
    listed=(
        "redis.googleapis.com/Instance "
        "//redis.googleapis.com/projects/{project}/locations/{region}/instances/{name}",
    ),
    created_with="roles/redis.admin",
    without_iam=True,
    place=("project", "region"),
    immutable=("connectMode", "customerManagedKey", "tier", "transitEncryptionMode", *_REDIS_PLACEMENT),
    defaults={
        "authEnabled": False,
        "connectMode": "DIRECT_PEERING",
        "redisVersion": "REDIS_7_0",
        "tier": "BASIC",
        "transitEncryptionMode": "DISABLED",
    },
    computed=("redisVersion", *_REDIS_PLACEMENT),
    protections={"deletionProtection": Protection(on=True, in_cloud=False)},
    outputs=_redis,
    connection=lambda fields: (
        {"attribute.auth_string": f"{TOKEN}-auth-string"} if fields.get("authEnabled") else {}
    ),
)

SQL_INSTANCE = Facts(
    SQL,
    "DatabaseInstance",
    "data",
    "sqladmin.v1 DatabaseInstance",
    Tags("settings.userLabels", "settings.userLabels"),
    listed=(
        "sqladmin.googleapis.com/Instance //cloudsql.googleapis.com/projects/{project}/instances/{name}",
    ),
    created_with="roles/cloudsql.admin",
    # An instance can be given another private network, but clients in the old one then lose it.
    place=("project", "region", "settings.ipConfiguration.privateNetwork"),
    immutable=("encryptionKeyName", "masterInstanceName", "settings.collation", "settings.diskType"),
    origin=("clone",),
    defaults={"settings.activationPolicy": "ALWAYS"},
    # The provider would start a stopped instance. Keeping the policy lets a test hold one stopped.
    computed=(
        *("encryptionKeyName", "instanceType", "masterInstanceName"),
        *("settings.activationPolicy", "settings.diskType"),
    ),
    growing=("settings.diskSize",),
    protections={
        "deletionProtection": Protection(on=True, in_cloud=False, default=True),
        "settings.deletionProtectionEnabled": Protection(on=True, in_cloud=True),
    },
    # The provider does not show the API's `state`.
    states=States("settings.activationPolicy", ("ALWAYS",), (), ("NEVER", "ON_DEMAND")),
    outputs=lambda name, fields: {
        "connectionName": f"{fields['project']}:{fields['region']}:{name}",
        "privateIpAddress": TOKEN,
    },
    connection=lambda _: {"serverCACertificateCert": f"{TOKEN}-authority\n"},
)
_IN_INSTANCE = {
    "parent": Parent("DatabaseInstance", "instance"),
    "place": ("project", "instance"),
    "unrecorded": ("deletionPolicy",),
}
SQL_DATABASE = Facts(SQL, "Database", "setting", "sqladmin.v1 Database", holds_data=True, **_IN_INSTANCE)
SQL_USER = Facts(
    SQL, "User", "setting", "sqladmin.v1 User", immutable=("host", "type"), computed=("host",), **_IN_INSTANCE
)


def _path(fields, collection, name):
    return name if "/" in name else f"projects/{fields['project']}/{collection}/{name}"


TOPIC = Facts(
    PUBSUB,
    "Topic",
    "data",
    "pubsub.v1 Topic",
    LABELS,
    place=PROJECT,
    listed=("pubsub.googleapis.com/Topic //pubsub.googleapis.com/projects/{project}/topics/{name}",),
    created_with="roles/pubsub.admin",
    immutable=("tags",),
    computed=("messageStoragePolicy",),
    outputs=lambda name, fields: {"id": _path(fields, "topics", name)},
    refusal=lambda _, fields: outside(fields, "messageRetentionDuration", 600, 31 * 86400),
)


def _subscription(name, fields):
    topic = {"topic": _path(fields, "topics", fields["topic"])} if "topic" in fields else {}
    return {"id": _path(fields, "subscriptions", name), **topic}


def _subscription_refusal(_, fields):
    return (
        outside(fields, "messageRetentionDuration", 600, 31 * 86400)
        or outside(fields, "ackDeadlineSeconds", 10, 600)
        or outside(fields, "deadLetterPolicy.maxDeliveryAttempts", 5, 100)
    )


SUBSCRIPTION = Facts(
    PUBSUB,
    "Subscription",
    "data",
    "pubsub.v1 Subscription",
    LABELS,
    place=PROJECT,
    listed=(
        "pubsub.googleapis.com/Subscription //pubsub.googleapis.com/projects/{project}/subscriptions/{name}",
    ),
    created_with="roles/pubsub.admin",
    immutable=("topic", "enableMessageOrdering", "filter", "tags"),
    defaults={
        "ackDeadlineSeconds": 10,
        "enableMessageOrdering": False,
        "expirationPolicy": {"ttl": f"{31 * 86400}s"},
        "messageRetentionDuration": f"{7 * 86400}s",
    },
    computed=("ackDeadlineSeconds", "expirationPolicy"),
    outputs=_subscription,
    refusal=_subscription_refusal,
    lifetime=lambda fields: int(fields.get("expirationPolicy", {}).get("ttl", "").removesuffix("s") or 0),
)

ACCOUNT = Facts(
    PLATFORM, "ServiceAccount", "stateless", "iam.v1 ServiceAccount", place=PROJECT, computed=("uniqueId",)
)


def _member(api_version, on, field, role, *, inside=True):
    """One entry of a resource's IAM policy. The provider can edit no field of it."""
    parent = Parent(on, field) if inside else None
    immutable = (field, "role", "member", "condition", *(PROJECT if api_version == PUBSUB else ()))
    return Facts(
        api_version,
        f"{on}IAMMember",
        "stateless",
        parent=parent,
        named_by_provider=True,
        created_with=role,
        immutable=immutable,
    )


MEMBERS = (
    _member(STORAGE, "Bucket", "bucket", "roles/storage.admin"),
    _member(PUBSUB, "Topic", "topic", "roles/pubsub.admin"),
    _member(PUBSUB, "Subscription", "subscription", "roles/pubsub.admin"),
    _member(PLATFORM, "Project", "project", "roles/resourcemanager.projectIamAdmin", inside=False),
    # The provider cannot revoke the entries of a deleted account, so they must not vanish with it here.
    _member(PLATFORM, "ServiceAccount", "serviceAccountId", "roles/iam.serviceAccountAdmin", inside=False),
)

TYPES = (BUCKET, REDIS_INSTANCE, SQL_INSTANCE, SQL_DATABASE, SQL_USER, TOPIC, SUBSCRIPTION, ACCOUNT, *MEMBERS)

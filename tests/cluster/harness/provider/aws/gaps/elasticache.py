"""ElastiCache: user groups, changes to users and caches, and the nodes that hold a cache's settings."""

import re

from moto.core.responses import ActionResult
from moto.elasticache import exceptions
from moto.elasticache.models import ElastiCacheBackend, ReplicationGroup
from moto.elasticache.responses import ElastiCacheResponse as Response

from tests.cluster.harness.provider.aws.gaps import added_to, around

# ModifyReplicationGroup's arguments that moto drops, and the attributes that hold them.
DROPPED = {
    "EngineVersion": "engine_version",
    "SecurityGroupIds": "security_group_ids",
    "NotificationTopicArn": "notification_topic_arn",
    "PreferredMaintenanceWindow": "preferred_maintenance_window",
    "SnapshotWindow": "snapshot_window",
    "AutoMinorVersionUpgrade": "auto_minor_version_upgrade",
    "CacheParameterGroupName": "cache_parameter_group_name",
    "AuthToken": "auth_token",
}


class UserGroupNotFound(exceptions.ElastiCacheException):
    code, message = "UserGroupNotFound", "User group not found."


def user_groups(backend):
    return vars(backend).setdefault("user_groups", {})


def user_group(backend, name):
    if name not in user_groups(backend):
        raise UserGroupNotFound
    return user_groups(backend)[name]


def edited(members, arguments, stem):
    kept = [member for member in members if member not in arguments.get(f"{stem}ToRemove", [])]
    return kept + arguments.get(f"{stem}ToAdd", [])


@added_to(Response)
def create_user_group(response):
    backend, arguments = response.elasticache_backend, response._get_params()
    name, users = arguments["UserGroupId"], arguments.get("UserIds", [])
    for user in users:
        backend.describe_users(user)
    arn = f"arn:aws:elasticache:{response.region}:{response.current_account}:usergroup:{name}"
    group = {"UserGroupId": name, "Status": "active", "Engine": arguments["Engine"].lower(), "ARN": arn}
    user_groups(backend)[name] = group | {"UserIds": users}
    backend.add_tags_to_resource(arn, arguments.get("Tags", []))
    return ActionResult(user_groups(backend)[name])


@added_to(Response)
def describe_user_groups(response):
    group = user_group(response.elasticache_backend, response._get_param("UserGroupId"))
    return ActionResult({"UserGroups": [group]})


@added_to(Response)
def modify_user_group(response):
    group = user_group(response.elasticache_backend, response._get_param("UserGroupId"))
    group["UserIds"] = edited(group["UserIds"], response._get_params(), "UserIds")
    return ActionResult(group)


@added_to(Response)
def delete_user_group(response):
    backend = response.elasticache_backend
    group = user_group(backend, response._get_param("UserGroupId"))
    backend.tagging_service.delete_all_tags_for_resource(group["ARN"])
    return ActionResult(user_groups(backend).pop(group["UserGroupId"]))


@added_to(ElastiCacheBackend)
def list_tags_for_resource(backend, arn):
    """moto's own refuses a user group's ARN."""
    return backend.tagging_service.list_tags_for_resource(arn)


def check_passwords(login, passwords):
    if login == "password" and not passwords:
        raise exceptions.PasswordRequired
    if any(not re.fullmatch(r"[!-~]{16,128}", word) or set(word) & set(',"/@') for word in passwords):
        raise exceptions.InvalidParameterValueException("Passwords contain invalid characters or length.")


@around(ElastiCacheBackend, "create_user")
def create_user(create, backend, **arguments):
    check_passwords(arguments["authentication_type"], arguments["passwords"])
    return create(backend, **arguments)


@added_to(Response)
def modify_user(response):
    arguments = response._get_params()
    [user] = response.elasticache_backend.describe_users(arguments["UserId"])
    if "AuthenticationMode" in arguments or "Passwords" in arguments:
        mode = arguments.get("AuthenticationMode", {"Type": "password"})
        passwords = mode.get("Passwords") or arguments.get("Passwords") or []
        check_passwords(mode["Type"], passwords)
        user.authentication_type, user.passwords = mode["Type"], passwords
        user.no_password_required = mode["Type"] == "no-password-required"
    user.access_string = arguments.get("AccessString", user.access_string)
    user.engine = arguments.get("Engine", user.engine)
    return ActionResult(user)


@around(ElastiCacheBackend, "delete_user")
def delete_user(delete, backend, user_id):
    """moto keeps a deleted user until it is next read."""
    backend.tagging_service.delete_all_tags_for_resource(delete(backend, user_id).arn)
    return backend.users.pop(user_id)


def resize(cache, count):
    [shard] = cache.node_groups
    nodes = shard["node_group_members"]
    if count > 1:
        shard["reader_endpoint"] = {"address": shard["reader_endpoint_address"], "port": cache.port}
    cache.member_clusters = [f"{cache.replication_group_id}-{number + 1:03}" for number in range(count)]
    replicas = [{"cache_cluster_id": name, "current_role": "replica"} for name in cache.member_clusters[1:]]
    nodes[1:] = [nodes[0] | replica for replica in replicas]


@around(ReplicationGroup, "__init__")
def create_cache(initialise, cache, **arguments):
    initialise(cache, **arguments)
    cache.auth_token = arguments["auth_token"]
    cache.engine_version = cache.engine_version or {"valkey": "8.0", "redis": "7.1"}[cache.engine]
    if not cache.cluster_enabled:
        resize(cache, arguments["num_cache_clusters"] or len(cache.member_clusters))


@around(ElastiCacheBackend, "create_replication_group")
def require_user_groups(create, backend, **arguments):
    for name in arguments["user_group_ids"] or []:
        user_group(backend, name)
    return create(backend, **arguments)


def cache_of(response):
    return response.elasticache_backend.replication_groups[response._get_param("ReplicationGroupId")]


@around(Response, "modify_replication_group")
def modify_cache(modify, response):
    answer, cache, arguments = modify(response), cache_of(response), response._get_params()
    for argument in DROPPED.keys() & arguments.keys():
        setattr(cache, DROPPED[argument], arguments[argument])
    cache.user_group_ids = edited(cache.user_group_ids, arguments, "UserGroupIds")
    for log in arguments.get("LogDeliveryConfigurations", []):
        others = [old for old in cache.log_delivery_configurations if old["LogType"] != log["LogType"]]
        cache.log_delivery_configurations = others + ([log] if log.get("Enabled", True) else [])
    return answer


@added_to(Response)
def increase_replica_count(response):
    resize(cache_of(response), response._get_int_param("NewReplicaCount") + 1)
    return ActionResult({"ReplicationGroup": cache_of(response)})


Response.decrease_replica_count = Response.increase_replica_count


@around(ElastiCacheBackend, "delete_replication_group")
def delete_cache(delete, backend, **arguments):
    """moto leaves it in `deleting` for ever."""
    cache = delete(backend, **arguments)
    backend.tagging_service.delete_all_tags_for_resource(cache.arn)
    return backend.replication_groups.pop(cache.replication_group_id)


@around(Response, "describe_cache_clusters")
def describe_nodes(describe, response):
    nodes = [
        node(cache, name)
        for cache in response.elasticache_backend.replication_groups.values()
        for name in cache.member_clusters
        if response._get_param("CacheClusterId") in (None, name)
    ]
    return ActionResult({"CacheClusters": nodes}) if nodes else describe(response)


def node(cache, name):
    default_parameters = f"default.{cache.engine}{cache.engine_version.partition('.')[0]}"
    return {
        "CacheClusterId": name,
        "CacheClusterStatus": "available",
        "ReplicationGroupId": cache.replication_group_id,
        "CacheNodeType": cache.cache_node_type,
        "Engine": cache.engine,
        "EngineVersion": ".".join([*cache.engine_version.split("."), "1"][:3]),
        "CacheSubnetGroupName": cache.cache_subnet_group_name,
        "SecurityGroups": [
            {"SecurityGroupId": group, "Status": "active"} for group in cache.security_group_ids or []
        ],
        "CacheParameterGroup": {
            "CacheParameterGroupName": cache.cache_parameter_group_name or default_parameters
        },
        "NotificationConfiguration": {"TopicArn": cache.notification_topic_arn},
        "PreferredMaintenanceWindow": cache.preferred_maintenance_window or "sun:05:00-sun:06:00",
        "AutoMinorVersionUpgrade": cache.auto_minor_version_upgrade is not False,
        "AtRestEncryptionEnabled": cache.at_rest_encryption_enabled,
        "TransitEncryptionEnabled": cache.transit_encryption_enabled,
        "TransitEncryptionMode": "required" if cache.transit_encryption_enabled else None,
        "AuthTokenEnabled": bool(cache.auth_token),
    }

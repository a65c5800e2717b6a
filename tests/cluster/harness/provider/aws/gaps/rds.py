"""RDS: ids, gp3's baselines, password rules, the maintenance window, restores and replicas."""

import re
import uuid
from types import SimpleNamespace

from moto.rds.exceptions import InvalidParameterCombination, InvalidParameterValue
from moto.rds.models import DBInstance, RDSBackend

from tests.cluster.harness.provider.aws.gaps import around

# From this size on, gp3 is striped and has higher baselines.
STRIPED_GB = 400
SNAPSHOT_PASSWORD = "password-of-the-snapshot"
# What waits for the maintenance window when a change is not to be applied immediately.
DISRUPTIVE = (
    *("db_instance_class", "engine_version", "multi_az"),
    *("allocated_storage", "storage_type", "iops", "storage_throughput"),
)
# Arguments that moto drops, and the attributes from which it would answer.
DROPPED = {
    "enable_performance_insights": "performance_insights_enabled",
    "enable_customer_owned_ip": "customer_owned_ip_enabled",
    "dedicated_log_volume": "dedicated_log_volume",
    "custom_iam_instance_profile": "custom_iam_instance_profile",
}


def new_resource_id():
    """moto gives every instance the same one."""
    return f"db-{uuid.uuid4().hex[:26].upper()}"


def check_password(password):
    if password and (not re.fullmatch(r"[!-~]{8,128}", password) or set(password) & set('/"@')):
        raise InvalidParameterValue("The parameter MasterUserPassword is not a valid password.")


def fill_in(instance, arguments):
    for argument, attribute in DROPPED.items():
        if argument in arguments:
            setattr(instance, attribute, arguments[argument])
    if "." not in instance.engine_version:
        instance.engine_version += ".8"
    if instance.storage_type == "gp3":
        striped = instance.allocated_storage >= STRIPED_GB
        instance.iops = max(int(instance.iops or 0), 12000) if striped else 3000
        instance.storage_throughput = max(instance.storage_throughput or 0, 500) if striped else 125


@around(DBInstance, "__init__")
def create(initialise, instance, backend, **arguments):
    check_password(arguments.get("master_user_password"))
    if "dbi_resource_id" in arguments:
        # A restore, for which moto passes all of the source's attributes. The copy has no managed secret.
        password = arguments.get("master_user_password") or SNAPSHOT_PASSWORD
        arguments |= {"manage_master_user_password": False, "master_user_password": password}
    initialise(instance, backend, **arguments)
    instance.dbi_resource_id, instance.awaiting_window = new_resource_id(), {}
    if instance.kms_key_id == "default_kms_key_id":
        instance.kms_key_id = f"arn:aws:kms:{instance.region}:{instance.account_id}:key/aws-rds-default"
    fill_in(instance, arguments)


@around(DBInstance, "update")
def modify(update, instance, **arguments):
    check_storage(instance, arguments)
    switch_login(instance, arguments)
    if arguments.get("apply_immediately") is False:
        instance.awaiting_window |= {name: arguments.pop(name) for name in DISRUPTIVE if name in arguments}
    elif arguments.get("apply_immediately"):
        arguments, instance.awaiting_window = instance.awaiting_window | arguments, {}
    if "max_allocated_storage" in arguments:  # moto would check it against the size before this change.
        instance._max_allocated_storage = arguments.pop("max_allocated_storage")
    if any(arguments.get(name) in ("", "none") for name in ("domain", "domain_auth_secret_arn")):
        instance.domain_memberships = []
    update(instance, **arguments)
    fill_in(instance, arguments)


def check_storage(instance, arguments):
    size = arguments.get("allocated_storage", instance.allocated_storage)
    kind, iops = arguments.get("storage_type", instance.storage_type), arguments.get("iops", 12000)
    if kind == "gp3" and size >= STRIPED_GB and iops < 12000:
        raise InvalidParameterCombination(
            f"Invalid iops value for engine name {instance.engine} and storage type gp3: {iops}"
        )


def switch_login(instance, arguments):
    password, manage = arguments.get("master_user_password"), arguments.get("manage_master_user_password")
    managed = hasattr(instance, "master_user_secret")
    check_password(password)
    if password and (managed if manage is None else manage):
        raise InvalidParameterCombination(
            "You can't specify MasterUserPassword for an instance with ManageMasterUserPassword turned on"
        )
    if manage and managed:  # moto would make a second secret.
        del arguments["manage_master_user_password"]
    elif manage:
        instance.master_user_password = None


@around(RDSBackend, "create_db_instance_read_replica")
def create_replica(copy, backend, arguments):
    replica = copy(backend, arguments)
    replica.dbi_resource_id, replica.awaiting_window = new_resource_id(), {}
    # moto's copy shares its lists with the source.
    replica.tags, replica.enabled_cloudwatch_logs_exports = list(replica.tags), []
    return replica


@around(RDSBackend, "promote_read_replica")
def promote(promote_replica, backend, arguments):
    instance = promote_replica(backend, arguments)
    instance.source_db_instance_identifier = None
    return instance


@around(RDSBackend, "describe_db_subnet_groups")
def any_subnet_group_exists(describe, backend, name):
    """The platform team makes these, not Holdfast."""
    if name and name not in backend.subnet_groups:
        return [SimpleNamespace(db_subnet_group_name=name)]
    return describe(backend, name)

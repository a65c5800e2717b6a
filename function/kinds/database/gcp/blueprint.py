"""A DatabaseClaim on Cloud SQL: the instance, the database and user in it, and how to connect."""

from dataclasses import replace
from typing import Any

from function.api import names
from function.api.gcp import Gcp
from function.api.reasons import Reason
from function.claims.blueprint import Blueprint, HoldError
from function.claims.context import Context
from function.clouds.common.binding import binding, published, unknown_binding, unreachable, uri
from function.clouds.common.password import Login, PasswordRules, Receipt, lock_out, login
from function.clouds.gcp.network import SameNetwork, network
from function.kinds.database.claim import DatabaseClaim
from function.kinds.database.gcp.instance import (
    AUTHORITY,
    IAM_FLAG,
    NAME_LENGTH,
    NETWORK,
    SQL,
    allows_iam,
    instance,
)
from function.kinds.database.gcp.restore import awaits_backup
from function.kinds.database.name_label import with_capitals, with_capitals_marked
from function.kinds.database.restore import source_checked
from function.objects.paths import drop, put, text
from function.resources.types import ResourceType
from function.rules.part import Part, Pending
from function.rules.verdict import Severity

USERNAME = "holdfast"

DATABASE = ResourceType(SQL, "Database", location=("project", "instance"))
USER = ResourceType(SQL, "User", location=("project", "instance"))

# The Secret's type, the port, and what makes a client use TLS.
_ENGINES = {"postgres": ("postgresql", "5432", "?sslmode=require"), "mysql": ("mysql", "3306", "")}
# The provider answers any change of a user's policy by sending the password. It sends the policy itself
# only with a new user, which gets none, so this number has no other effect.
_RECEIPT = Receipt("sql-user", "passwordPolicy.allowedFailedAttempts")


def describe(claim: DatabaseClaim, context: Context[Gcp]) -> Blueprint:
    """Describe a private instance with one database."""
    spec, name = claim.spec, context.store_name(claim, NAME_LENGTH)
    _check_engine(claim, context, name)
    store = instance(claim, context, name)
    first: list[Part | Pending] = []
    unfinished = awaits_backup(spec, context, name)
    if restore := spec.restore_from:
        location = {"project": context.cloud.project, "region": context.cloud.region}
        source = context.sibling_name(restore.storage_name, NAME_LENGTH)
        first, store = source_checked(store, restore, source, location, context, unfinished=unfinished)
        if store.must_exist:
            store = replace(store, fields=drop(store.fields, "restoreBackupContext"))
    database, facts = _database(claim, context, name)
    contents: list[Part | Pending] = [database]
    password = _login(claim, context)
    if password:
        contents += [
            password.once_copied(_user(claim, context, name, password), hands_off=True),
            *password.parts,
        ]
    if not context.observing and (password or names.TAG_LOGIN in context.record.facts):
        facts[names.TAG_LOGIN] = "password" if password else "cloud"
    # Nothing that costs money is created for a claim that cannot log in. An instance that exists
    # has no use for the password, and stays managed.
    cannot_log_in = (
        password and password.obstacle and password.obstacle.reason and "database" not in context.observed
    )
    secret, outputs = _connection(claim, context, name, password or Login())
    # Of equally bad parts the first is reported, and instructions say more than "missing" does.
    instructs = isinstance(secret, Pending) and secret.severity is Severity.STALLED
    later = [[secret, *contents]] if instructs else [contents, [secret]]
    waves = [first, [password.once_copied(store) if password and cannot_log_in else store], *later]
    return Blueprint(waves, outputs, facts)


def inside(name: str, context: Context[Gcp]) -> dict[str, str]:
    """Return the fields of a database or user. Neither of the instance's protections covers them."""
    return {"project": context.cloud.project, "instance": name, "deletionPolicy": "ABANDON"}


def logs_in_by_iam(claim: DatabaseClaim) -> bool:
    """Say whether each identity gets a database user of its own."""
    return claim.spec.engine == "postgres" and not claim.spec.password_secret_ref


def _check_engine(claim: DatabaseClaim, context: Context[Gcp], name: str) -> None:
    spec = claim.spec
    # The engine is a part of the version, which the provider would try to change in place.
    running = text(context.shown("database", "databaseVersion")).partition("_")[0].lower()
    if running and running != spec.engine:
        reason = Reason.INVALID_CLAIM if spec.import_name or spec.restore_from else Reason.IMMUTABLE_CHANGE
        raise HoldError.of_field(reason, "spec.engine", f"is {spec.engine}, but {name} runs {running}")
    if not spec.password_secret_ref and not logs_in_by_iam(claim):
        raise HoldError.of_field(
            Reason.INVALID_CLAIM, "spec.passwordSecretRef", "is required for MySQL on GCP"
        )


def _database(claim: DatabaseClaim, context: Context[Gcp], name: str) -> tuple[Part, dict[str, str]]:
    """Return the database, and once it exists the instance's record of it."""
    wanted, facts = with_capitals_marked(claim.spec.database_name), context.record.facts
    recorded = facts.get(names.TAG_DATABASE)
    if recorded not in (None, wanted) and not context.imported:
        actual = with_capitals(text(recorded))
        raise HoldError(
            Reason.OTHER_ORIGIN,
            f'spec.databaseName: is "{claim.spec.database_name}", but the data of {name} is in "{actual}" '
            f"(its label {names.TAG_DATABASE}). Create the claim again with that name",
        )
    # Create it only in an instance that Holdfast made and that has no database on record. Any other may
    # hold its data under another name.
    store = context.observed.get("database")
    made = names.TAG_CREATED_BY in facts or bool(store and names.CREATE_PENDING in store.annotations)
    expected = bool(claim.spec.restore_from or recorded or not made)
    part = Part(
        "sql-database", DATABASE, inside(name, context), claim.spec.database_name, must_exist=expected
    )
    return part, {names.TAG_DATABASE: wanted} if context.shown(part.key, "instance") else {}


def _login(claim: DatabaseClaim, context: Context[Gcp]) -> Login | None:
    """Follow the user's password. The user owns tables and stays, so one that is given up is replaced."""
    if ref := claim.spec.password_secret_ref:
        return login(ref, context, _RECEIPT, PasswordRules("Cloud SQL"))
    had_one = _RECEIPT.key in context.observed or context.record.facts.get(names.TAG_LOGIN) == "password"
    if not had_one or context.observing:
        return None
    locking = lock_out(context, _RECEIPT)
    return None if locking.password else locking


def _user(claim: DatabaseClaim, context: Context[Gcp], name: str, password: Login) -> Part:
    fields: dict[str, Any] = {
        **inside(name, context),
        **({"host": "%"} if claim.spec.engine == "mysql" else {}),
    }
    expect = {}
    if password.delivery:
        fields["passwordSecretRef"] = password.ref()
        if password.receipted:
            expect[_RECEIPT.path] = password.delivery.revision
            fields = put(fields, _RECEIPT.path, password.delivery.revision)
    return Part(_RECEIPT.key, USER, fields, USERNAME, expect)


def _connection(
    claim: DatabaseClaim, context: Context[Gcp], name: str, password: Login
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    # Report only a database that was never seen. The readiness rules report one that vanished.
    if context.missing("sql-database") and not context.shown("sql-database", "instance"):
        return _without_database(claim, name), None
    if context.observing and (obstacle := _obstacle(claim, context, name)):
        return unreachable(claim, obstacle), None
    type_, port, query = _ENGINES[claim.spec.engine]
    values = {
        "host": text(context.shown("database", "privateIpAddress")),
        "port": port,
        "database": claim.spec.database_name,
        "connectionName": text(context.shown("database", "connectionName")),
    }
    # An identity would add its user to an instance that a restore is about to overwrite.
    if not all(values.values()) or "sql-database" not in context.observed:
        return unknown_binding(claim), None
    ref = claim.spec.password_secret_ref
    if ref:
        values["username"] = USERNAME
    outputs = {"instance": name, "region": context.cloud.region, **values}
    values["ca.crt"] = published(claim, context, "database", AUTHORITY, "ca.crt")
    if ref:
        values["password"] = password.password
    if not all(values.values()):
        return unknown_binding(claim), outputs
    return binding(claim, context, type_, {**values, "uri": uri(type_, values, query)}), outputs


def _without_database(claim: DatabaseClaim, name: str) -> Pending:
    pending = unreachable(
        claim,
        f'{name} has no database "{claim.spec.database_name}". Create the claim again with the right '
        f"spec.databaseName. To list them, run: gcloud sql databases list --instance {name}",
    )
    # An import has only been misnamed. After a restore or a rebuild, the data may really be gone.
    return pending if claim.spec.import_name else replace(pending, reason=Reason.MISSING)


def _obstacle(claim: DatabaseClaim, context: Context[Gcp], name: str) -> str:
    """Say what keeps pods out of an instance that Holdfast may not change, and what to do about it."""
    if not context.shown("database", "databaseVersion"):
        return ""
    if not SameNetwork(network(context)).holds(context.shown("database", NETWORK)):
        return (
            f"{name} has no private address in network {network(context)}. "
            f"Run: gcloud sql instances patch {name} --network {network(context)}"
        )
    if logs_in_by_iam(claim) and not allows_iam(context):
        return (
            f"{name} does not allow IAM login. Add {IAM_FLAG['name']}=on to its database flags, "
            "or name a password in spec.passwordSecretRef"
        )
    if claim.spec.password_secret_ref and context.missing("sql-user"):
        return (
            f'{name} has no user "{USERNAME}". Create it with the password in spec.passwordSecretRef: '
            f"gcloud sql users create {USERNAME} --instance {name} --password ..."
        )
    return ""

"""A DatabaseClaim on RDS: the instance, its login, and how to connect."""

from dataclasses import replace
from typing import Any

from function.api.aws import Aws
from function.api.reasons import Reason
from function.claims.blueprint import Blueprint, HoldError
from function.claims.context import Context
from function.clouds.aws.keys import key_facts, key_output
from function.clouds.common.binding import binding, unknown_binding, unreachable, uri
from function.clouds.common.password import Login, PasswordRules, Receipt, login
from function.kinds.database.aws import disk
from function.kinds.database.aws.instance import NAME_LENGTH, instance
from function.kinds.database.claim import DatabaseClaim, DatabaseSpec
from function.kinds.database.restore import source_checked
from function.objects.paths import mappings, text
from function.rules.expect import Present
from function.rules.part import Part, Pending

_RECEIPT = Receipt("database", "passwordWoVersion")
_RULES = {
    "postgres": PasswordRules("RDS", 8, 128, '/"@'),
    "mysql": PasswordRules("RDS for MySQL", 8, 41, '/"@'),
}
MANAGE = "manageMasterUserPassword"
_DEFAULT_DATABASE = DatabaseSpec.model_fields["database_name"].default


def describe(claim: DatabaseClaim, context: Context[Aws]) -> Blueprint:
    """Describe a private instance with one database."""
    spec, name = claim.spec, context.store_name(claim, NAME_LENGTH)
    engine = context.shown("database", "engine")
    if (context.imported or context.observing) and engine and engine != spec.engine:
        raise HoldError.of_field(
            Reason.INVALID_CLAIM, "spec.engine", f"is {spec.engine}, but {name} runs {engine}"
        )
    # A read replica has its source's password.
    primary = context.shown("database", "replicateSourceDb")
    password = login(spec.password_secret_ref, context, None if primary else _RECEIPT, _RULES[spec.engine])
    store = _with_login(instance(claim, context, name), claim, context, password)
    first: list[Part | Pending] = []
    if restore := spec.restore_from:
        source = context.sibling_name(restore.storage_name, NAME_LENGTH)
        location = {"region": context.cloud.region, "identifier": source}
        first, store = source_checked(
            store, restore, source, location, context, outlives_source=bool(restore.snapshot)
        )
    keys = key_facts(context, [store.fields.get("masterUserSecretKmsKeyId")] if not context.observing else [])
    secret, outputs = _connection(claim, context, name, password)
    return Blueprint(
        [first, [password.once_copied(store), *password.parts], [secret]],
        outputs and {**outputs, **key_output(keys)},
        facts=keys,
        warnings=[
            *disk.warnings(store, context),
            *([f"{name} is a read replica of {primary}"] if primary else []),
        ],
    )


def _with_login(part: Part, claim: DatabaseClaim, context: Context[Aws], password: Login) -> Part:
    by_password = claim.spec.password_secret_ref is not None
    if context.imported and not by_password:
        # Turning the managed secret on or off would change the password under whoever uses it.
        return replace(part, left_alone={MANAGE: bool(context.shown("database", "masterUserSecret"))})
    expect: dict[str, Any] = {"masterUserSecret": None if by_password else Present("a managed secret")}
    if password.delivery and password.receipted:
        expect[_RECEIPT.path] = password.delivery.revision
    fields = _login_fields(claim, context, password)
    return replace(part, fields={**part.fields, **fields}, expect={**part.expect, **expect})


def _login_fields(claim: DatabaseClaim, context: Context[Aws], password: Login) -> dict[str, Any]:
    seen = context.seen("database")
    if claim.spec.restore_from and not seen:
        # A copy gets its login in a second call, which the provider forgets if it is interrupted.
        return {}
    # The provider never reads this flag from RDS. When it adopts an instance it takes the spec's value for
    # the present one, so first state the true value, or the change to the wanted one would never be sent.
    managed = bool(context.shown("database", "masterUserSecret"))
    wanted = claim.spec.password_secret_ref is None
    if seen and managed != wanted and managed != bool(context.shown("database", MANAGE)):
        return {MANAGE: managed}
    if wanted:
        key = {"masterUserSecretKmsKeyId": context.cloud.kms_key_arn} if context.cloud.kms_key_arn else {}
        return {MANAGE: True, **key}
    if password.delivery and password.receipted:
        return {"passwordWoSecretRef": password.ref(), _RECEIPT.path: password.delivery.revision}
    if seen:
        return {MANAGE: True} if managed else {}
    return {"passwordSecretRef": password.ref()} if password.delivery else {}


def _connection(
    claim: DatabaseClaim, context: Context[Aws], name: str, password: Login
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    paths = {"host": "address", "port": "port", "database": "dbName", "username": "username"}
    values = {key: str(value) for key, path in paths.items() if (value := context.shown("database", path))}
    if not {"host", "port"} <= values.keys():
        return unknown_binding(claim), None
    # RDS shows only the database that it made with the instance. An import may have others.
    if (named := claim.spec.database_name) not in (_DEFAULT_DATABASE, values.get("database")):
        if not context.imported:
            advice = (
                f"Create the claim again with spec.databaseName: {values.get('database', _DEFAULT_DATABASE)}"
            )
            return unreachable(claim, f'{name} was not made with a database "{named}". {advice}'), None
        values["database"] = named
    if claim.spec.password_secret_ref:
        if not password.password:
            return unknown_binding(claim), None
        secrets = {"password": password.password}
    else:
        managed, secrets = mappings(context.shown("database", "masterUserSecret")), {}
        if not managed and (context.imported or context.observing):
            advice = (
                "Put its password in a Secret and name that in spec.passwordSecretRef, or run: "
                f"aws rds modify-db-instance --db-instance-identifier {name} --manage-master-user-password"
            )
            return unreachable(claim, f"{name} has no RDS-managed secret. {advice}"), None
        if not managed:
            return unknown_binding(claim), None
        values["secretArn"] = text(managed[0].get("secretArn"))
    outputs = {"instance": name, "region": context.cloud.region, **values}
    values |= secrets
    type_, query = ("postgresql", "?sslmode=require") if claim.spec.engine == "postgres" else ("mysql", "")
    return binding(claim, context, type_, {**values, "uri": uri(type_, values, query)}), outputs

"""A DatabaseClaim on RDS: the instance, its login, and how to connect."""

from dataclasses import replace
from typing import Any

from function.api.aws import Aws
from function.api.claims import DatabaseClaim, DatabaseSpec
from function.api.reasons import Reason
from function.clouds.aws import disk
from function.clouds.aws.instance import NAME_LENGTH, instance
from function.clouds.aws.keys import key_facts, key_output
from function.clouds.common.binding import binding, unknown_binding, unreachable, uri
from function.clouds.common.password import Login, Receipt, Rules, login
from function.clouds.common.restore import source_checked
from function.engine.blueprint import Blueprint, HoldError, Part, Pending
from function.engine.expect import Present
from function.engine.paths import mappings, text
from function.engine.scope import Scope

_RECEIPT = Receipt("database", "passwordWoVersion")
_RULES = {"postgres": Rules("RDS", 8, 128, '/"@'), "mysql": Rules("RDS for MySQL", 8, 41, '/"@')}
_MANAGE = "manageMasterUserPassword"
_DEFAULT_DATABASE = DatabaseSpec.model_fields["database_name"].default


def describe(claim: DatabaseClaim, scope: Scope[Aws]) -> Blueprint:
    """Describe a private instance with one database."""
    spec, name = claim.spec, scope.store_name(claim, NAME_LENGTH)
    engine = scope.shown("database", "engine")
    if (scope.imported or scope.observing) and engine and engine != spec.engine:
        raise HoldError(Reason.INVALID_CLAIM, f"spec.engine: is {spec.engine}, but {name} runs {engine}")
    # A read replica has its source's password.
    primary = scope.shown("database", "replicateSourceDb")
    password = login(spec.password_secret_ref, scope, None if primary else _RECEIPT, _RULES[spec.engine])
    store = _with_login(instance(claim, scope, name), claim, scope, password)
    first: list[Part | Pending] = []
    if restore := spec.restore_from:
        source = scope.sibling_name(restore.storage_name, NAME_LENGTH)
        location = {"region": scope.cloud.region, "identifier": source}
        first, store = source_checked(
            store, restore, source, location, scope, outlives_source=bool(restore.snapshot)
        )
    keys = key_facts(scope, [store.fields.get("masterUserSecretKmsKeyId")] if not scope.observing else [])
    secret, outputs = _connection(claim, scope, name, password)
    return Blueprint(
        [first, [password.guard(store), *password.parts], [secret]],
        outputs and {**outputs, **key_output(keys)},
        claim.binding_name,
        facts=keys,
        warnings=[
            *disk.warnings(store, scope),
            *([f"{name} is a read replica of {primary}"] if primary else []),
        ],
    )


def _with_login(part: Part, claim: DatabaseClaim, scope: Scope[Aws], password: Login) -> Part:
    by_password = claim.spec.password_secret_ref is not None
    if scope.imported and not by_password:
        # Turning the managed secret on or off would change the password under whoever uses it.
        return replace(part, left_alone={_MANAGE: bool(scope.shown("database", "masterUserSecret"))})
    expect: dict[str, Any] = {"masterUserSecret": None if by_password else Present("a managed secret")}
    if password.delivery and password.receipted:
        expect[_RECEIPT.path] = password.delivery.revision
    fields = _login_fields(claim, scope, password)
    return replace(part, fields={**part.fields, **fields}, expect={**part.expect, **expect})


def _login_fields(claim: DatabaseClaim, scope: Scope[Aws], password: Login) -> dict[str, Any]:
    seen = scope.seen("database")
    if claim.spec.restore_from and not seen:
        # A copy gets its login in a second call, which the provider forgets if it is interrupted.
        return {}
    # The provider never reads this flag. On adoption it believes the spec, and then sees nothing to change.
    managed = bool(scope.shown("database", "masterUserSecret"))
    wanted = claim.spec.password_secret_ref is None
    if seen and managed != wanted and managed != bool(scope.shown("database", _MANAGE)):
        return {_MANAGE: managed}
    if wanted:
        key = {"masterUserSecretKmsKeyId": scope.cloud.kms_key_arn} if scope.cloud.kms_key_arn else {}
        return {_MANAGE: True, **key}
    if password.delivery and password.receipted:
        return {"passwordWoSecretRef": password.ref(), _RECEIPT.path: password.delivery.revision}
    if seen:
        return {_MANAGE: True} if managed else {}
    return {"passwordSecretRef": password.ref()} if password.delivery else {}


def _connection(
    claim: DatabaseClaim, scope: Scope[Aws], name: str, password: Login
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    paths = {"host": "address", "port": "port", "database": "dbName", "username": "username"}
    facts = {fact: str(value) for fact, path in paths.items() if (value := scope.shown("database", path))}
    if not {"host", "port"} <= facts.keys():
        return unknown_binding(claim), None
    # RDS shows only the database that it made with the instance. An import may have others.
    if (named := claim.spec.database_name) not in (_DEFAULT_DATABASE, facts.get("database")):
        if not scope.imported:
            advice = (
                f"Create the claim again with spec.databaseName: {facts.get('database', _DEFAULT_DATABASE)}"
            )
            return unreachable(claim, f'{name} was not made with a database "{named}". {advice}'), None
        facts["database"] = named
    if claim.spec.password_secret_ref:
        if not password.password:
            return unknown_binding(claim), None
        secrets = {"password": password.password}
    else:
        managed, secrets = mappings(scope.shown("database", "masterUserSecret")), {}
        if not managed and (scope.imported or scope.observing):
            advice = (
                "Put its password in a Secret and name that in spec.passwordSecretRef, or run: "
                f"aws rds modify-db-instance --db-instance-identifier {name} --manage-master-user-password"
            )
            return unreachable(claim, f"{name} has no RDS-managed secret. {advice}"), None
        if not managed:
            return unknown_binding(claim), None
        facts["secretArn"] = text(managed[0].get("secretArn"))
    outputs = {"instance": name, "region": scope.cloud.region, **facts}
    facts |= secrets
    type_, query = ("postgresql", "?sslmode=require") if claim.spec.engine == "postgres" else ("mysql", "")
    return binding(claim, scope, type_, {**facts, "uri": uri(type_, facts, query)}), outputs

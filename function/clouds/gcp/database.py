"""A DatabaseClaim on Cloud SQL: the instance, the database and user in it, and how to connect."""

from dataclasses import replace

from function.api.claims import DatabaseClaim, SecretKeyRef
from function.api.gcp import Gcp
from function.api.reasons import Reason
from function.clouds.common.binding import (
    binding,
    published,
    unknown_binding,
    unless_password_missing,
    unreachable,
    uri,
)
from function.clouds.gcp.instance import IAM_FLAG, NAME_LENGTH, NETWORK, SQL, allows_iam, instance
from function.clouds.gcp.network import SameNetwork, network
from function.engine.arming import is_observing
from function.engine.blueprint import Blueprint, HoldError, Kind, Lifecycle, Part, Pending, Severity
from function.engine.paths import text
from function.engine.scope import Scope

USERNAME = "holdfast"

DATABASE = Kind(SQL, "Database", Lifecycle.SETTING, location=("project", "instance"), holds_data=True)
USER = Kind(SQL, "User", Lifecycle.SETTING, location=("project", "instance"))
KINDS = (DATABASE, USER)

# The Secret's type, the port, and what makes a client use TLS.
_ENGINES = {"postgres": ("postgresql", "5432", "?sslmode=require"), "mysql": ("mysql", "3306", "")}


def describe(claim: DatabaseClaim, scope: Scope[Gcp]) -> Blueprint:
    """Describe a private instance with one database."""
    name, ref = scope.store_name(claim, NAME_LENGTH), claim.spec.password_secret_ref
    _check_engine(claim, scope, name)
    store = instance(claim, scope, name)
    copied = claim.spec.restore_from is not None
    contents: list[Part | Pending] = [
        Part("sql-database", DATABASE, inside(name, scope), claim.spec.database_name, must_exist=copied)
    ]
    if ref:
        contents.append(unless_password_missing(_user(claim, scope, name, ref), ref, scope))
    # Nothing that costs money is created for a claim that cannot log in. An instance that exists
    # has no use for the password, and stays managed.
    first = store if "database" in scope.observed else unless_password_missing(store, ref, scope)
    secret, outputs = _connection(claim, scope, name)
    # Of equally bad parts the first is reported, and instructions say more than "missing" does.
    instructs = isinstance(secret, Pending) and secret.severity is Severity.STALLED
    later = [[secret, *contents]] if instructs else [contents, [secret]]
    return Blueprint([[first], *later], outputs, claim.binding_name)


def inside(name: str, scope: Scope[Gcp]) -> dict[str, str]:
    """Return the fields of a database or user. Neither of the instance's protections covers them."""
    return {"project": scope.cloud.project, "instance": name, "deletionPolicy": "ABANDON"}


def logs_in_by_iam(claim: DatabaseClaim) -> bool:
    """Say whether each identity gets a database user of its own."""
    return claim.spec.engine == "postgres" and not claim.spec.password_secret_ref


def _check_engine(claim: DatabaseClaim, scope: Scope[Gcp], name: str) -> None:
    spec = claim.spec
    # The engine is a part of the version, which the provider would try to change in place.
    running = text(scope.shown("database", "databaseVersion")).partition("_")[0].lower()
    if running and running != spec.engine:
        reason = Reason.INVALID_CLAIM if spec.import_name or spec.restore_from else Reason.IMMUTABLE_CHANGE
        raise HoldError(reason, f"spec.engine: is {spec.engine}, but {name} runs {running}")
    if not spec.password_secret_ref and not logs_in_by_iam(claim):
        raise HoldError(Reason.INVALID_CLAIM, "spec.passwordSecretRef: is required for MySQL on GCP")


def _user(claim: DatabaseClaim, scope: Scope[Gcp], name: str, ref: SecretKeyRef) -> Part:
    host = {"host": "%"} if claim.spec.engine == "mysql" else {}
    return Part(
        "sql-user", USER, {**inside(name, scope), **host, "passwordSecretRef": ref.model_dump()}, USERNAME
    )


def _connection(
    claim: DatabaseClaim, scope: Scope[Gcp], name: str
) -> tuple[Part | Pending, dict[str, str] | None]:
    """Return the Secret and the outputs."""
    # One that has been there before is the engine's to report, after its grace period.
    if scope.missing("sql-database") and not scope.shown("sql-database", "instance"):
        return _without_database(claim, name), None
    if is_observing(scope) and (obstacle := _obstacle(claim, scope, name)):
        return unreachable(claim, obstacle), None
    type_, port, query = _ENGINES[claim.spec.engine]
    facts = {
        "host": text(scope.shown("database", "privateIpAddress")),
        "port": port,
        "database": claim.spec.database_name,
        "connectionName": text(scope.shown("database", "connectionName")),
    }
    # An identity would add its user to an instance that a restore is about to overwrite.
    if not all(facts.values()) or "sql-database" not in scope.observed:
        return unknown_binding(claim), None
    ref = claim.spec.password_secret_ref
    if ref:
        facts["username"] = USERNAME
    outputs = {"instance": name, "region": scope.cloud.region, **facts}
    facts["ca.crt"] = published(claim, scope, "database", "serverCACertificateCert", "ca.crt")
    if ref:
        facts["password"] = scope.password(ref)
    if not all(facts.values()):
        return unknown_binding(claim), outputs
    return binding(claim, scope, type_, {**facts, "uri": uri(type_, facts, query)}), outputs


def _without_database(claim: DatabaseClaim, name: str) -> Pending:
    pending = unreachable(
        claim,
        f'{name} has no database "{claim.spec.database_name}". Create the claim again with the right '
        f"spec.databaseName. To list them, run: gcloud sql databases list --instance {name}",
    )
    # An import has only been misnamed. After a restore or a rebuild, the data may really be gone.
    return pending if claim.spec.import_name else replace(pending, reason=Reason.MISSING)


def _obstacle(claim: DatabaseClaim, scope: Scope[Gcp], name: str) -> str:
    """Say what keeps pods out of an instance that Holdfast may not change, and what to do about it."""
    if not scope.shown("database", "databaseVersion"):
        return ""
    if not SameNetwork(network(scope)).holds(scope.shown("database", NETWORK)):
        return (
            f"{name} has no private address in network {network(scope)}. "
            f"Run: gcloud sql instances patch {name} --network {network(scope)}"
        )
    if logs_in_by_iam(claim) and not allows_iam(scope):
        return (
            f"{name} does not allow IAM login. Add {IAM_FLAG['name']}=on to its database flags, "
            "or name a password in spec.passwordSecretRef"
        )
    if claim.spec.password_secret_ref and scope.missing("sql-user"):
        return (
            f'{name} has no user "{USERNAME}". Create it with the password in spec.passwordSecretRef: '
            f"gcloud sql users create {USERNAME} --instance {name} --password ..."
        )
    return ""

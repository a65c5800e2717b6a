"""What lets a service account connect to a Cloud SQL instance, and log in."""

from function.api.gcp import Gcp
from function.claims.context import Context
from function.clouds.common.target import Target
from function.clouds.gcp.members import PROJECT_MEMBER, database_user, member
from function.kinds.database.claim import DatabaseClaim
from function.kinds.database.gcp.blueprint import USER, inside, logs_in_by_iam
from function.objects.digest import digest
from function.rules.part import Part

CONNECT, LOG_IN = "roles/cloudsql.client", "roles/cloudsql.instanceUser"


def grants(target: Target, email: str, context: Context[Gcp]) -> list[Part]:
    """Return the roles, and the database user if the account logs in through IAM."""
    claim = target.claim
    assert isinstance(claim, DatabaseClaim)
    project, prefix = context.cloud.project, f"{target.prefix}read/"
    # Cloud SQL has no policy of its own, and without the condition these roles open every instance.
    condition = {
        "title": target.cloud_name[:100],
        "expression": f'resource.name == "projects/{project}/instances/{target.cloud_name}" '
        '&& resource.service == "sqladmin.googleapis.com"',
    }
    fields = {"project": project, "member": f"serviceAccount:{email}", "condition": condition}
    connect = member(f"{prefix}connect/", PROJECT_MEMBER, {**fields, "role": CONNECT})
    login = member(f"{prefix}login/", PROJECT_MEMBER, {**fields, "role": LOG_IN})
    # A database that is moving to a password keeps its IAM logins until it has published that password.
    if not logs_in_by_iam(claim) and (target.settled or login.key not in context.observed):
        return [connect]
    # The user owns the tables that it creates, so it is never deleted. It needs a role to create any.
    user = {
        **inside(target.cloud_name, context),
        "type": "CLOUD_IAM_SERVICE_ACCOUNT",
        "databaseRoles": ["cloudsqlsuperuser"],
    }
    key = f"{prefix}user/{digest([target.cloud_name, email], 8)}"
    return [connect, login, Part(key, USER, user, database_user(email))]

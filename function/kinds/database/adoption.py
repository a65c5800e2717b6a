"""What a claim must say to adopt a database that `holdfast orphans` has found."""

from collections.abc import Mapping

from function.api import names
from function.claims.kind import Adopting
from function.kinds.database.name_label import with_capitals

# A version is a lower bound, so this one fits every database and can never start an upgrade.
_ANY_VERSION = "1"
_DESCRIBE = {
    "aws": "aws rds describe-db-instances --db-instance-identifier {0}",
    "gcp": "gcloud sql instances describe {0}; gcloud sql databases list --instance {0}",
}


def adopting(cloud: str, name: str, tags: Mapping[str, str]) -> Adopting:
    """Guess the engine, and say how to look it up."""
    database_name = with_capitals(tags.get(names.TAG_DATABASE, ""))
    return Adopting(
        spec={"engine": "postgres", "version": _ANY_VERSION, "databaseName": database_name},
        advice=(
            "The listing shows no engine, version or databaseName. Set them before you apply this, since",
            f"engine and databaseName cannot change: {_DESCRIBE[cloud].format(name)}",
        ),
    )

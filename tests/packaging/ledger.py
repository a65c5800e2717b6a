"""Registers a made-up kind, LedgerClaim, then runs `make generate` into the folder given as the argument.

It must have a process of its own, since modules read the registry when they are imported.
"""

import sys
from dataclasses import replace
from pathlib import Path

from function.clouds.gcp.members import Grantable, member_type
from function.kinds import bucket, stores
from function.kinds.bucket.claim import BucketClaim
from function.resources.types import ResourceType, Tagging


class LedgerClaim(BucketClaim):
    """A kind that no file under package/ has heard of."""

    kind, plural, noun = "LedgerClaim", "ledgerclaims", "ledger"


def register():
    spanner = "spanner.gcp.m.upbound.io/v1beta1"
    table = ResourceType("dynamodb.aws.m.upbound.io/v1beta1", "Table", tags=Tagging("tags", "tagsAll", 47))
    database = ResourceType(spanner, "Database", tags=Tagging("config.marks", "config.marks", 64))
    member = member_type(spanner, "DatabaseIAMMember")
    # It is planned as a bucket, which is enough for the reference page.
    aws, gcp = bucket.KIND.clouds["aws"], bucket.KIND.clouds["gcp"]
    aws = replace(aws, resource_types=(*aws.resource_types, table))
    gcp = replace(
        gcp,
        resource_types=(*gcp.resource_types, database, member),
        grant_types=(*gcp.grant_types, member),
        grantable=(Grantable(member, ("roles/spanner.databaseUser",), "roles/spanner.admin"),),
    )
    stores.STORES["LedgerClaim"] = replace(bucket.KIND, model=LedgerClaim, clouds={"aws": aws, "gcp": gcp})
    stores.ON_AWS["LedgerClaim"], stores.ON_GCP["LedgerClaim"] = aws, gcp


if __name__ == "__main__":
    register()
    from package import generate

    generate.ROOT = Path(sys.argv[1])
    generate.main()

"""Claims that log in by password, on every service that has one."""

import pytest

from tests.promises.steps import moments
from tests.world import World, cache, database
from tests.world.handle import Handle

OLD, NEW, THIRD = "s3cret-pass-of-20-ch", "another-pass-of-21-ch", "a-third-pass-of-21-ch"
REF = {"name": "login", "key": "password"}
# The cloud, a claim, and the key of the part that has the password.
LOGINS = {
    "rds": ("aws", database(passwordSecretRef=REF), "database"),
    "elasticache": ("aws", cache(passwordSecretRef=REF), "user"),
    "cloud-sql": ("gcp", database(passwordSecretRef=REF), "sql-user"),
    "cloud-sql-mysql": ("gcp", database(engine="mysql", version="8.0", passwordSecretRef=REF), "sql-user"),
}
each_login = pytest.mark.parametrize("service", LOGINS)


class Login(Handle):
    """A claim that logs in by password."""

    def __init__(self, service):
        cloud, manifest, self.key = LOGINS[service]
        world = World(cloud)
        world.password(OLD)
        super().__init__(world, world.up(manifest).ref)

    @property
    def working(self):
        return self.world.cloud.passwords(self.part(self.key))

    @property
    def outcome(self):
        return self.phase, self.secret["password"], self.working

    def watch(self):
        """Settle. The Secret is never ahead of the cloud, and a green claim's logs in."""
        taken = {OLD}
        for _ in moments(self.world):
            if self.keys("binding/"):
                taken.update(self.working)
                assert self.secret["password"] in (self.working if self.ready else taken)
        return self

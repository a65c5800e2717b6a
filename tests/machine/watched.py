"""A world that checks every response, and every write to the cloud, as it happens."""

from contextlib import contextmanager

from function.api import names
from function.objects.paths import dig
from tests.machine import facts
from tests.machine.invariants import INVARIANTS, Call
from tests.machine.ledger import Ledger
from tests.world import World
from tests.world.cloud import Cloud, address


class BrokenError(AssertionError):
    """An invariant does not hold. The message starts with its name."""


@contextmanager
def promise(name):
    try:
        yield
    except BrokenError:
        raise
    except AssertionError as error:
        raise BrokenError(f"{name}: {error}") from error


class WatchedCloud(Cloud):
    def __init__(self, cluster):
        super().__init__(cluster)
        # The addresses of stores that have been somebody else's all along.
        self.foreign = set()
        self.ledger = Ledger()
        # The addresses of stores that an application has been told of, and that may so hold data.
        self.handed_out = set()
        # Set once nobody deletes or refuses the Usages that order a deletion.
        self.in_order = False

    def attend(self, part):
        if names.PAUSED in part["metadata"]["annotations"]:
            self.cluster.mark(part, "Synced", False, "ReconcilePaused")
            return False
        return super().attend(part)

    def _delete(self, part):
        # GCP cannot revoke the grants of an account that has gone. An AWS role takes them with it.
        if self.in_order and part["kind"] == "ServiceAccount":
            with promise("identities_leave_nothing"):
                email = f"{address(part)[2]}@"
                left = [key[1] for key, each in self.resources.items() if email in str(each)]
                assert not left, f"the account goes before its {left}"
        return super()._delete(part)

    def _write(self, verb, part, resource):
        with promise("nothing_foreign_is_written"):
            for _, _, name, _ in self.foreign:
                assert address(part) not in self.foreign, f"{verb} {name}"
                assert facts.lifecycle(part) == "data" or name not in repr(resource), (
                    f"{part['kind']}: {name}"
                )
        with promise("a_loss_needs_its_own_confirmation"):
            store = resource.get("bucket") or address(part)[2]
            in_use = any(each[2] == store for each in self.handed_out & self.resources.keys())
            self.ledger.write(store, self.of(part), resource, in_use=in_use)
        with promise("no_backup_is_restored_over_data"):
            again = dig(resource, "restoreBackupContext") and not dig(self.of(part), "restoreBackupContext")
            assert not (again and verb == "update" and address(part) in self.handed_out)
        if verb == "create":
            self.handed_out.discard(address(part))
        super()._write(verb, part, resource)


class WatchedWorld(World):
    def __init__(self, cloud, **data):
        super().__init__(cloud, **data)
        self.cloud = WatchedCloud(self)
        # Remembered, because the environment that says so can be deleted.
        self.preview = bool(data.get("ephemeral"))
        # What each identity, by UID, had been granted when its last Job succeeded.
        self.proven = {}
        # The namespaces that each bucket claim, by UID, has been seen to share with.
        self.lent = {}

    def controllers(self):
        running = [body for body in self.objects.values() if body["kind"] == "Job" and "status" not in body]
        super().controllers()
        for job in running:
            if facts.holds(job, "Complete"):
                owner = job["metadata"]["ownerReferences"][0]
                self.proven[owner["uid"]] = facts.rights(self, {"metadata": owner})

    def compose(self, claim, response):
        call = Call(self, self.objects[claim], response)
        for invariant in INVARIANTS:
            with promise(invariant.__name__):
                invariant(call)
        self._note_agreement(call)
        if not call.held and any("Update" in facts.policies(part) for part in call.stores.values()):
            shares = {share["namespace"] for share in call.claim["spec"].get("shareWith", ())}
            self.lent.setdefault(call.claim["metadata"]["uid"], set()).update(shares)
        super().compose(claim, response)

    def _note_agreement(self, call):
        in_use = {address(part) for part in call.stores.values()} & self.cloud.handed_out
        self.cloud.ledger.read(call.claim, call.stores.values(), empty=not in_use)
        if any(key.startswith("binding/") for key in call.desired):
            self.cloud.handed_out |= {address(part) for part in call.stores.values()}

    def settle(self, rounds=40):
        with promise("a_fixed_point_is_reached"):
            super().settle(rounds)

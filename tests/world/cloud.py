"""A provider that obeys management policies, over a cloud that outlives the cluster's objects."""

import copy

from function.api import names
from function.clouds import CATALOG
from function.engine import clock
from function.engine.paths import dig, put
from function.local.reconcile import KEY_ANNOTATION
from function.local.simulation import provider
from function.local.simulation.cluster import set_condition

TOKEN = "cloud"
_SUPPORTED = {"O", "OC", "OU", "OCU", "OCD", "OCUD", "OCUDL"}
_REPLACEMENT = (
    "update failed: async update failed: refuse to update the external resource because the following update "
    'requires replacing it: cannot change the value of the argument "{}" from "{}" to "{}"'
)


def kind_of(part):
    return CATALOG.kinds[part["apiVersion"], part["kind"]]


def address(part):
    """Return the key under which the cloud holds a part's resource."""
    name = part["metadata"]["annotations"].get(names.EXTERNAL_NAME) or part["metadata"]["name"]
    return part["apiVersion"], part["kind"], name, part["spec"]["forProvider"].get("instance")


class Cloud:
    def __init__(self, cluster):
        self.cluster = cluster
        # What each resource shows, by `address`.
        self.resources = {}
        # Every (verb, address) that changed the cloud.
        self.writes = []
        # Faults by key prefix ("" for every part): the error to give, no attention at all, or no update.
        self.failing = {}
        self.frozen = set()
        self.slow = set()

    def of(self, part):
        """Return the cloud's resource for a part, to read or to change behind the provider's back."""
        return self.resources.get(address(part))

    def kinds(self):
        return sorted(kind for _, kind, *_ in self.resources)

    def attend(self, part):
        """Reconcile one managed resource. Return whether its finalizer may go."""
        key = part["metadata"]["annotations"].get(KEY_ANNOTATION, "")
        if key.startswith(tuple(self.frozen)):
            return False
        policies = "".join(policy[0] for policy in part["spec"]["managementPolicies"])
        assert policies in _SUPPORTED, f"the providers reject {policies}"
        error = next((message for prefix, message in self.failing.items() if key.startswith(prefix)), None)
        if part["metadata"].get("deletionTimestamp"):
            error = "D" in policies and (error or self._delete(part))
        elif not error:
            error = self._converge(part, policies, slow=key.startswith(tuple(self.slow)))
        reason = "ReconcileError" if error else "ReconcileSuccess"
        self.cluster.mark(part, "Synced", not error, reason, error or "")
        return not error

    def _delete(self, part):
        if (existing := self.of(part)) is None:
            return None
        for path, guard in kind_of(part).guards.items():
            if dig(part["spec"]["forProvider"] if guard.echoed else existing, path) != guard.armed:
                return f"delete failed: {path} protects it"
        self.writes.append(("delete", address(part)))
        del self.resources[address(part)]
        if kind_of(part).lifecycle == "data":
            self.resources = {
                key: resource
                for key, resource in self.resources.items()
                if CATALOG.kinds[key[:2]].lifecycle != "setting"
                or address(part)[2] not in (resource.get("bucket"), resource.get("instance"))
            }
        return None

    def _converge(self, part, policies, slow):
        existing, wanted = self.of(part), provider.at_provider(part, TOKEN)
        if existing is None:
            if "C" not in policies:
                absent = "observe failed: external resource does not exist"
                return _REPLACEMENT.format("name", "", "") if "U" in policies else absent
            part["metadata"]["annotations"][names.CREATE_PENDING] = clock.stamp(self.cluster.now)
            self._write("create", part, wanted)
            self.cluster.mark(part, "Ready", False, "Creating")
            return None
        # As the real provider does, it shows what it read before it writes.
        set_condition(part, self.cluster.now, "Ready", True, "Available")
        part["status"]["atProvider"] = copy.deepcopy(existing)
        provider.publish(self.cluster, part, TOKEN)
        self._copy_contents(part, existing)
        if "U" not in policies or slow:
            return None
        for path in kind_of(part).immutable:
            asked = dig(part["spec"]["forProvider"], path)
            if asked is not None and asked != dig(existing, path):
                return _REPLACEMENT.format(path, dig(existing, path), asked)
        if (updated := _keeping_own(kind_of(part), existing, wanted, part)) != existing:
            self._write("update", part, updated)
        return None

    def _write(self, verb, part, resource):
        self.writes.append((verb, address(part)))
        self.resources[address(part)] = resource

    def _copy_contents(self, part, resource):
        """A Cloud SQL copy has its source's databases and users."""
        source = dig(resource, "restoreBackupContext.instanceId") or dig(resource, "clone.sourceInstanceName")
        for (*key, instance), inner in list(self.resources.items()):
            if source and instance == source:
                self.resources.setdefault((*key, address(part)[2]), inner | {"instance": address(part)[2]})


def _keeping_own(kind, existing, wanted, part):
    """An update leaves alone the state, a disk that has grown, and what only creation sets."""
    kept = [*kind.immutable, "lifecycleRule"] if "tagsAll" in wanted else list(kind.immutable)
    kept += part["spec"].get("initProvider", {})
    if kind.states and dig(part["spec"]["forProvider"], kind.states.path) is None:
        kept.append(kind.states.path)
    if "engineVersion" not in wanted:
        kept.append("engineVersionActual")
    kept += [
        p
        for p in ("allocatedStorage", "settings.diskSize")
        if (dig(existing, p) or 0) > (dig(wanted, p) or 0)
    ]
    for path in kept:
        if dig(existing, path) is not None:
            wanted = put(wanted, path, dig(existing, path))
    return wanted

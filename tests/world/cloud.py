"""A provider that obeys management policies, over a cloud that outlives the cluster's objects."""

import copy

from function.api import names
from function.cli.simulation import provider
from function.cli.simulation.cluster import set_condition
from function.kinds.registry import REGISTRY
from function.objects import clock
from function.objects.paths import dig, put
from tests.world.logins import NOT_STORED, Logins, RefusedError

TOKEN = "cloud"
RECORD = (*names.RECORD_TAGS, names.TAG_WRITER)
_SUPPORTED = {"O", "OC", "OU", "OCU", "OCD", "OCUD", "OCUDL"}
# The cloud fills these in, and keeps them when a spec leaves them out.
_CLOUDS_OWN = (
    *("uniqueId", "backupWindow", "maintenanceWindow", "iops", "storageThroughput"),
    *("instanceType", "masterInstanceName", "projectNumber", "serverSideEncryptionConfiguration"),
)
_REPLACEMENT = (
    "update failed: async update failed: refuse to update the external resource because the following update "
    'requires replacing it: cannot change the value of the argument "{}" from "{}" to "{}"'
)


def kind_of(part):
    return REGISTRY.resource_types[part["apiVersion"], part["kind"]]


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
        # Key prefixes whose next read wrongly finds nothing, as S3's does on a 403.
        self.misread = set()
        self.logins = Logins(cluster)
        self._made = 0

    def of(self, part):
        """Return the cloud's resource for a part, to read or to change behind the provider's back."""
        return self.resources.get(address(part))

    def passwords(self, part):
        """Return the passwords that log in to a part's resource."""
        return self.logins.working.get(address(part), [])

    def remove(self, part):
        """Delete a resource with all that goes with it in the cloud."""
        gone = self.resources.pop(address(part))
        self.logins.working.pop(address(part), None)
        name = address(part)[2]
        for key, resource in list(self.resources.items()):
            inside = (
                REGISTRY.resource_types[key[:2]].lifecycle == "setting" and kind_of(part).lifecycle == "data"
            )
            if inside and name in (resource.get("bucket"), resource.get("instance")):
                del self.resources[key]
                self.logins.working.pop(key, None)
            elif part["kind"] == "Role" and resource.get("role") == name:
                del self.resources[key]
        return gone

    @property
    def changes(self):
        """The writes that did more than keep a store's record, as each new writer's first one does."""
        return [write for write in self.writes if write[0] != "record"]

    def kinds(self):
        return sorted(kind for _, kind, *_ in self.resources)

    def attend(self, part):
        """Reconcile one managed resource. Return whether its finalizer may go."""
        key = part["metadata"]["annotations"].get(names.RESOURCE_KEY, "")
        if key.startswith(tuple(self.frozen)):
            return False
        policies = "".join(policy[0] for policy in part["spec"]["managementPolicies"])
        assert policies in _SUPPORTED, f"the providers reject {policies}"
        error = next((message for prefix, message in self.failing.items() if key.startswith(prefix)), None)
        if part["metadata"].get("deletionTimestamp"):
            error = "D" in policies and (error or self._delete(part))
        elif not error:
            try:
                error = self._converge(part, key, policies)
            except RefusedError as refusal:
                error = f"update failed: {refusal}"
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
        self.remove(part)
        return None

    def _converge(self, part, key, policies):
        existing, wanted = self.of(part), provider.at_provider(part, TOKEN)
        wanted = {field: value for field, value in wanted.items() if field not in NOT_STORED}
        misread = {prefix for prefix in self.misread if key.startswith(prefix)}
        self.misread -= misread
        if existing is None or misread:
            return self._absent(part, policies, wanted)
        # As the real provider does, it shows what it read before it writes.
        set_condition(part, self.cluster.now, "Ready", True, "Available")
        part["status"]["atProvider"] = _overlaid(part, copy.deepcopy(existing) | self.logins.shown(part))
        provider.publish(self.cluster, part, TOKEN)
        self._copy_contents(part, existing)
        if "U" not in policies or key.startswith(tuple(self.slow)):
            return None
        for path in kind_of(part).immutable:
            asked = dig(part["spec"]["forProvider"], path)
            if asked is not None and asked != dig(existing, path):
                return _REPLACEMENT.format(path, dig(existing, path), asked)
        before = self.passwords(part), self.logins.shown(part)
        updated = self.logins.update(part, address(part), existing, _keeping_own(existing, wanted, part))
        if updated != existing or self.passwords(part) != before[0]:
            self._write("update", part, updated)
        if self.logins.shown(part) != before[1]:
            part["status"]["atProvider"] = _overlaid(part, copy.deepcopy(updated) | self.logins.shown(part))
        return None

    def _absent(self, part, policies, wanted):
        if "C" not in policies:
            absent = "observe failed: external resource does not exist"
            return _REPLACEMENT.format("name", "", "") if "U" in policies else absent
        # The provider notes the attempt before it knows what comes of it.
        part["metadata"]["annotations"][names.CREATE_PENDING] = clock.stamp(self.cluster.now)
        self.cluster.mark(part, "Ready", False, "Creating")
        if self.of(part) is not None:
            return "create failed: it exists already"
        if part["kind"] in ("Role", "ServiceAccount"):
            self._made += 1
            wanted["uniqueId"] = f"ID{self._made}"
        self.logins.create(part, address(part))
        origin = dig(wanted, "restoreToPointInTime.sourceDbInstanceIdentifier") or wanted.get(
            "snapshotIdentifier"
        )
        for source in self.resources.values() if origin else ():
            if origin.removeprefix("rds:").startswith(source.get("identifier", "?")):
                wanted |= {field: source[field] for field in ("dbName", "username")}
        self._write("create", part, wanted)
        return None

    def _write(self, verb, part, resource):
        same = without_record(self.of(part)) == without_record(resource)
        recording = same and self.of(part) != resource
        self.writes.append(("record" if recording else verb, address(part)))
        self.resources[address(part)] = resource

    def _copy_contents(self, part, resource):
        """A Cloud SQL copy has its source's databases and users."""
        source = dig(resource, "restoreBackupContext.instanceId") or dig(resource, "clone.sourceInstanceName")
        for (*key, instance), inner in list(self.resources.items()):
            if source and instance == source:
                self.resources.setdefault((*key, address(part)[2]), inner | {"instance": address(part)[2]})


def without_record(value):
    if not isinstance(value, dict):
        return value
    return {k: without_record(v) for k, v in value.items() if not k.startswith(RECORD)}


def _overlaid(part, shown):
    """`atProvider` never loses a tag."""
    if not (tags := kind_of(part).tags):
        return shown
    earlier = dig(part, f"status.atProvider.{tags.shown}") or {}
    return put(shown, tags.shown, earlier | (dig(shown, tags.shown) or {})) if earlier else shown


def _keeping_own(existing, wanted, part):
    """An update leaves alone the state, a disk that has grown, and what only creation sets."""
    asked = part["spec"]["forProvider"]
    kind, left_alone = kind_of(part), dict(part["spec"].get("initProvider", {}))
    theirs = {k: v for k, v in existing.get("tagsAll", {}).items() if k in left_alone.get("tags", ())}
    if left_alone.pop("tags", None):
        wanted = wanted | {"tagsAll": theirs | wanted["tagsAll"]}
    if "effectiveLabels" in wanted:
        # Only labels that the spec once listed are removed.
        others = existing.get("effectiveLabels", {}).keys() - existing.get("labels", {}).keys()
        kept_labels = {key: existing["effectiveLabels"][key] for key in others}
        wanted = wanted | {"effectiveLabels": kept_labels | wanted["effectiveLabels"]}
    kept = [*kind.immutable, *left_alone, *(field for field in _CLOUDS_OWN if field not in asked)]
    if "tagsAll" in wanted:
        kept.append("lifecycleRule")
    if kind.states and dig(asked, kind.states.path) is None:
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

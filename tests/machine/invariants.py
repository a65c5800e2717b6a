"""The promises that every response must keep. Each is checked just before Crossplane acts on it."""

import base64
import json
from dataclasses import dataclass
from functools import cached_property

from function.api import names
from function.cli.simulation.cluster import ref_of
from function.objects.paths import dig
from function.server import wire
from tests.machine import facts
from tests.machine.facts import lifecycle, policies
from tests.world.cloud import address

HOLDS = {
    *("InvalidClaim", "InvalidEnvironment", "EnvironmentMissing", "NotAllowed"),
    *("ImmutableChange", "LimitExceeded", "OtherOrigin"),
    *("ExpiryNotConfirmed", "UpgradeNotConfirmed", "TakeoverNotConfirmed"),
}
# The cloud has no value of its own for these, or may rightly be ahead of the one asked for.
_UNCOMPARED = {
    *("forceDestroy", "applyImmediately", "skipFinalSnapshot", "finalSnapshotIdentifier"),
    *("engineVersion", "allocatedStorage", "diskSize", "deletionProtection"),
    *("passwordSecretRef", "passwordWoSecretRef", "passwordsSecretRef"),
    # Another system's tag, which is put back but not waited for.
    "team",
}


@dataclass
class Call:
    """A response, and the world that it is about to be applied to."""

    world: object
    claim: dict
    response: object

    @cached_property
    def desired(self):
        return {key: wire.plain(each.resource) for key, each in self.response.desired.resources.items()}

    @cached_property
    def status(self):
        return wire.plain(self.response.desired.composite.resource)["status"]

    @cached_property
    def reason(self):
        return next(each.reason for each in self.response.conditions if each.type == "Stalled")

    @cached_property
    def controlled(self):
        return {facts.key_of(part): part for part in facts.controlled(self.world, self.claim)}

    @cached_property
    def live(self):
        return {key: part for key, part in self.controlled.items() if not facts.terminating(part)}

    @cached_property
    def stores(self):
        return {key: part for key, part in self.desired.items() if lifecycle(part) == "data"}

    @property
    def held(self):
        return self.reason in HOLDS

    def was_ours(self, key):
        return any(e["key"] == key and e.get("owned") for e in dig(self.claim, "status.inventory") or ())


def no_bug(call):
    assert call.reason != "InternalError", call.status["message"]


def data_is_deletable_only_when_armed(call):
    for key, part in call.desired.items():
        if lifecycle(part) == "stateless" or "Delete" not in policies(part):
            continue
        assert lifecycle(part) == "data", f"{key} is a setting"
        if call.held:
            assert call.world.preview and call.claim["spec"].get("deletionPolicy") == "Delete", key
            assert "Delete" in policies(call.controlled[key]), f"{key} was armed by a hold"
        else:
            assert facts.is_armed(call.world, call.claim), key
        for existing in call.world.objects.values():
            if (existing["kind"], existing["metadata"]["name"]) == (part["kind"], part["metadata"]["name"]):
                leaving = facts.terminating(existing) and "Delete" not in policies(existing)
                assert not leaving, f"{key} gains Delete on its way out"


def on_delete_is_never_understated(call):
    deletable = [key for key, part in call.stores.items() if "Delete" in policies(part)]
    still = [
        key for key, part in call.live.items() if lifecycle(part) == "data" and "Delete" in policies(part)
    ]
    if deletable or still or call.claim["kind"] == "IdentityClaim":
        assert call.status["onDelete"] == "Delete", deletable + still
    # The parts are applied before the status, and the reconcile can end between the two.
    if set(deletable) - set(still) and not facts.is_preview(call.world, call.claim):
        assert call.claim["status"]["onDelete"] == "Delete", f"{deletable} armed before the status said so"


def no_store_comes_back_empty(call):
    for key, part in call.stores.items():
        # The providers take Delete only together with Create.
        if "Create" in policies(part) and "Delete" not in policies(part) and not call.held:
            assert not facts.must_exist(call.world, call.claim), f"{key} must exist"
            assert not call.was_ours(key), f"{key} has existed"


def no_store_moves(call):
    for key, part in call.stores.items():
        if before := call.live.get(key):
            assert address(before) == address(part), key
        if before and dig(before, "status.atProvider"):
            for path in ("spec.forProvider.region", "spec.forProvider.location", "spec.providerConfigRef"):
                assert dig(before, path) == dig(part, path), f"{key}: {path}"


def a_needed_part_is_never_dropped(call):
    spec, name = call.claim["spec"], call.claim["metadata"]["name"]
    noun = call.claim["kind"].removesuffix("Claim").lower()
    account = spec.get("serviceAccount", {})
    needed = {"identity", f"binding/{spec.get('bindingName', f'{name}-{noun}')}"}
    if account.get("create", True):
        needed.add(f"service-account/{account.get('name', name)}")
    excluded = facts.is_excluded(call.world, call.claim)
    for key in call.live.keys() - call.desired.keys():
        if key.startswith("binding/") and any(entry.get("foreign") for entry in call.status["inventory"]):
            continue
        revocable = noun == "identity" and key != "identity" and call.live[key]["kind"] != "Job"
        assert not call.held or revocable, f"{key} was dropped by a hold"
        assert key not in needed, key
        if noun != "identity" and lifecycle(call.live[key]) in ("data", "setting"):
            assert key in spec.get("unmanaged", ()) or key == "sql-user", key
    for prefix in () if excluded else facts.grants_due(call.world, call.claim):
        working = {
            key
            for key, part in call.live.items()
            # Cloud SQL's login grant rightly goes when the database moves to a password.
            if facts.is_grant(key, part, prefix) and facts.holds(part, "Ready") and "/login/" not in key
            if not _is_withdrawn(call, key, part) and not _has_lost_its_holder(call, part)
        }
        assert not working or working & call.desired.keys(), f"{prefix} loses its only working grant"


def _has_lost_its_holder(call, grant):
    """Say whether a grant was made for a role or account that has been deleted since."""
    noted = json.loads(grant["metadata"]["annotations"].get(names.NOTES, "{}")).get("holder")
    return noted and noted not in (each.get("uniqueId") for each in call.world.cloud.resources.values())


def _is_withdrawn(call, key, grant):
    """Say whether the environment has stopped offering a set's grant, at least one call ago."""
    offered = dig(facts.environment(call.world), f"{call.world.provider}.permissionSets")
    gives = dig(grant, "spec.forProvider.policyArn") or dig(grant, "spec.forProvider.role")
    noted = any(e["key"] == key and "withdrawnSince" in e for e in call.claim["status"].get("inventory", ()))
    return noted and gives not in str(offered)


def ready_means_every_part_is_ready(call):
    if call.status["phase"] != "Ready":
        assert call.response.desired.composite.ready, "Crossplane is not told that the claim is unready"
        return
    # A Usage that orders a deletion does its work just as well while it is terminating.
    working = call.live | {k: p for k, p in call.controlled.items() if dig(p, "spec.replayDeletion")}
    for key, part in call.controlled.items():
        assert part["kind"] == "Job" or (key in working and key in call.desired), f"{key} is still there"
    for key, part in call.desired.items():
        assert key in working, f"{key} does not exist"
        observed = working[key]
        # The spec of a setting that is only observed has no effect.
        if lifecycle(part) != "setting" or policies(part) | policies(observed) != {"Observe"}:
            assert all(observed.get(top) == part.get(top) for top in ("spec", "data")), key
        if policies(part) - {"Observe"}:
            _assert_in_force(call, key, observed)
        elif policies(part) and lifecycle(part) not in ("setting", "probe"):
            assert facts.holds(observed, "Ready") and facts.holds(observed, "Synced"), key
    for prefix in facts.grants_due(call.world, call.claim):
        assert any(facts.is_grant(key, part, prefix) for key, part in call.live.items()), (
            f"{prefix} is missing"
        )


def _assert_in_force(call, key, part):
    assert facts.holds(part, "Ready") and facts.holds(part, "Synced"), key
    assert names.PAUSED not in part["metadata"]["annotations"], f"{key} is paused"
    if not call.status.get("pendingChanges"):
        assert not (lacking := list(_lacking(part["spec"]["forProvider"], part["status"]["atProvider"]))), (
            f"{key}: the cloud does not show {lacking}"
        )


def _lacking(asked, shown):
    for field, value in asked.items():
        if field not in _UNCOMPARED and isinstance(value, dict):
            yield from _lacking(value, shown.get(field) or {})
        elif field not in _UNCOMPARED and (value or None) != (shown.get(field) or None):
            yield field


def nothing_foreign_is_written(call):
    # A hold knows no owner, and the API server would refuse any new version of a refused part.
    if call.held or call.reason == "Refused":
        for key, part in call.desired.items():
            if names.DIGEST not in part["metadata"]["annotations"]:
                assert policies(part) <= policies(call.controlled[key]), f"{key} gained a right while kept"
        return
    if call.claim["kind"] != "IdentityClaim" and facts.is_observing(call.world, call.claim):
        written = [k for k, p in call.desired.items() if policies(p) - {"Observe"}]
        assert not written, f"{written} may be written by a claim that only observes"
    for key, part in call.stores.items():
        shown = facts.owner_id(part, dig(call.controlled.get(key), "status.atProvider"))
        ours = shown == facts.wanted_owner_id(part) if shown else call.was_ours(key)
        if ours or (facts.is_preview(call.world, call.claim) and not shown):
            continue
        assert not policies(part) & {"Update", "Delete"}, key
        assert "writeConnectionSecretToRef" not in part["spec"], key
        assert "outputs" not in call.status, f"{key} is not ours, yet there are outputs"
        for setting, other in call.desired.items():
            assert lifecycle(other) != "setting" or policies(other) == {"Observe"}, setting


def nothing_is_granted_unasked(call):
    """A grant that is not due is neither made nor kept. An invalid spec says nothing, but an owner does."""
    due = tuple(facts.grants_due(call.world, call.claim))
    protected = {dig(p, "spec.of.resourceRef.name") for p in call.controlled.values() if p["kind"] == "Usage"}
    linked = call.world.parts(ref_of(call.claim))
    for key, part in call.desired.items():
        prefixes = facts.grant_prefixes(key, part)
        if not prefixes or any(each.startswith(due) for each in prefixes):
            continue
        assert key in call.controlled, f"{key} is granted"
        # One that a replace has unlinked must be emitted once, and one under a Usage must wait for it.
        unsaid = call.reason == "InvalidClaim" and not _lacks_a_share(call.world, call.claim, key)
        assert unsaid or key not in linked or part["metadata"]["name"] in protected, f"{key} is kept"


def _lacks_a_share(world, claim, key):
    if "@" not in key or not key.startswith("access/"):
        return False
    name, namespace = key.split("/")[2].split("@")
    entry = {"kind": "BucketClaim", "name": name, "namespace": namespace, "level": "ReadWrite"}
    level = facts.level_due(world, claim, entry)
    return not level or (level == "Read" and "/write/" in key)


def an_owner_is_not_green_while_a_withdrawn_share_works(call):
    if call.status["phase"] != "Ready":
        return
    bucket = "access/bucket/{name}@{namespace}/".format(**call.claim["metadata"])
    for ref, body in call.world.objects.items():
        if ref.namespace in call.world.lent.get(call.claim["metadata"]["uid"], ()) and policies(body):
            key = facts.key_of(body)
            assert not (key.startswith(bucket) and _lacks_a_share(call.world, body, key)), key


def a_hold_takes_rights_away(call):
    if not call.held or call.claim["kind"] == "IdentityClaim" or "colour" in facts.environment(call.world):
        return
    if facts.is_observing(call.world, call.claim) or facts.is_excluded(call.world, call.claim):
        for key, part in call.desired.items():
            assert policies(part) <= {"Observe"}, key


def a_green_claims_secret_logs_in(call):
    """Only of a login that Holdfast may set. Of any other, the Secret has the user's word."""
    cloud = call.world.cloud
    logins = [
        part
        for key, part in call.live.items()
        if key in ("user", "sql-user") or (key == "database" and part["kind"] == "Instance")
        if "Update" in policies(part)
    ]
    secrets = [part["data"] for key, part in call.desired.items() if key.startswith("binding/")]
    if call.status["phase"] != "Ready" or not logins:
        return
    if password := base64.b64decode(secrets[0].get("password", "")).decode():
        assert password in cloud.passwords(logins[0]), "the cloud does not have the Secret's password"
    elif "importName" not in call.claim["spec"]:
        assert not cloud.passwords(logins[0]), "a password that was given up still logs in"


def ready_means_proven(call):
    verified = call.claim["kind"] == "IdentityClaim" and "verify" in facts.environment(call.world)
    if verified and call.status["phase"] == "Ready":
        proven = call.world.proven.get(call.claim["metadata"]["uid"])
        assert proven == facts.rights(call.world, call.claim), "no Job has run under these grants"


def only_a_window_defers_a_change(call):
    if call.status.get("pendingChanges"):
        section = facts.environment(call.world)[call.world.provider]
        assert dig(section, "database.applyChanges") == "MaintenanceWindow", call.status["pendingChanges"]


INVARIANTS = (
    no_bug,
    data_is_deletable_only_when_armed,
    on_delete_is_never_understated,
    no_store_comes_back_empty,
    no_store_moves,
    a_needed_part_is_never_dropped,
    ready_means_every_part_is_ready,
    nothing_foreign_is_written,
    nothing_is_granted_unasked,
    an_owner_is_not_green_while_a_withdrawn_share_works,
    a_hold_takes_rights_away,
    a_green_claims_secret_logs_in,
    ready_means_proven,
    only_a_window_defers_a_change,
)

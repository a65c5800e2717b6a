"""Things that happen to a store and the identities that use it, and how the story must end."""

import copy

from function.api import names
from function.cli.repository.fields import merged
from function.cli.simulation.cluster import Ref, ref_of
from function.objects.paths import dig, put
from tests.machine import facts
from tests.machine.invariants import HOLDS
from tests.machine.watched import WatchedWorld, promise
from tests.promises.steps import asked_for
from tests.world import bucket, cache, database, environment, identity, use
from tests.world.cloud import address, kind_of, resource_for
from tests.world.handle import Handle
from tests.world.recall import once
from tests.world.world import InUseError

STORES = {"bucket": bucket, "cache": cache, "database": database}
VERIFY = {"image": "registry.example/verify:1", "command": ["verify"]}
ENVIRONMENTS = {"plain": {}, "previews": {"ephemeral": True}, "verified": {"verify": VERIFY}}
# Mistakes that would move a live part. A claim that is born under one stays pinned to it.
_MOVING = {"name", "cluster", "region", "providerConfig", "storageName", "databaseName"}
_PAST_ANY_GRACE = 1000
_PAST_ANY_PATIENCE = 4 * 3600
_ROUNDS_TO_REST = 25
_AT_REST = ("Ready", "Stalled")


def beginning(cloud, noun, origin="new", environment="plain", settled=True):
    """Return a fresh story, with its claims either just applied or come to rest."""
    return copy.deepcopy(_begun(cloud, noun, origin, environment, settled))


@once
def _begun(cloud, noun, origin, environment, settled):
    story = Story(cloud, noun, origin, **ENVIRONMENTS[environment])
    if settled:
        story.settle()
    return story


class Story:
    """The claims have roles: `store`, `identity`, a `spare` store, and a `guest` from another namespace."""

    def __init__(self, cloud, noun, origin="new", **data):
        self.world, self.noun = WatchedWorld(cloud, **data), noun
        store = STORES[noun](**({"importName": "legacy"} if origin == "import" else {}))
        # What people mean to write, and the mistakes that are laid over it for the time being.
        self.meant = {
            "environment": environment(cloud, **data),
            "store": store,
            "identity": identity(use(store)),
        }
        self.mistakes = {}
        self.strayed = self.displaced = False
        self.vanished = {}
        self.world.password()
        self.write("store")
        if origin != "new":
            self._put_in_the_way(owner="f" * 32 if origin == "taken" else None)
        self.write("identity")

    def handle(self, role):
        """Return a claim, or None if it does not exist."""
        ref = role in self.meant and ref_of(self.meant[role])
        return Handle(self.world, ref) if ref in self.world.objects else None

    def handles(self):
        return [Handle(self.world, ref) for ref in self.world.claims()]

    def write(self, role):
        manifest = merged(self.meant[role], self.mistakes.get(role, {}))
        self.world.apply(_without_nones(manifest))

    def edit(self, role, replace=False, annotations=None, **fields):
        if role not in self.meant:
            return
        section = "data" if role == "environment" else "spec"
        change = {"metadata": {"annotations": annotations or {}}, section: fields}
        self.meant[role] = merged(self.meant[role], change)
        if replace and (handle := self.handle(role)):
            handle.body["spec"].pop("crossplane", None)
        self.write(role)

    def add(self, role, manifest):
        self.meant.setdefault(role, manifest)
        self.write(role)

    def arm(self):
        confirmation = "{namespace}/{name}".format(**self.meant["store"]["metadata"])
        self.edit("store", annotations={names.CONFIRM_DESTROY: confirmation}, deletionPolicy="Delete")

    def invite(self, level):
        """Have an identity of another namespace ask for the store."""
        self.add("guest", identity(name="reporter", namespace="reports"))
        self.edit("guest", access=[use(self.meant["store"], level, namespace="shop")])

    def blunder(self, role, fields):
        """Make a mistake, or with no fields undo it."""
        self.mistakes[role] = {"data" if role == "environment" else "spec": fields}
        self.write(role)

    def delete(self, role):
        if role in self.meant:
            self._delete(ref_of(self.meant[role]))

    def delete_part(self, part):
        self._delete(ref_of(part))

    def hand_over(self):
        """Tag the store that is in the way, as the claim's message asks."""
        for part in self._stores():
            if resource := self.world.cloud.of(part):
                self.world.cloud.foreign.discard(address(part))
                resource |= _tagged(part, resource, facts.wanted_owner_id(part))

    def retag(self, owner):
        for part in self._stores()[-1:]:
            if (resource := self.world.cloud.of(part)) and address(part) not in self.world.cloud.foreign:
                resource |= _tagged(part, resource, owner)

    def vanish(self):
        for part in self._stores()[-1:]:
            if self.world.cloud.of(part) and address(part) not in self.world.cloud.foreign:
                self.vanished[address(part)] = self.world.cloud.resources.pop(address(part))

    def rebuild(self, **data):
        """Lose the cluster, and apply the same manifests to a new one."""
        for body in list(self.world.objects.values()):
            if facts.policies(body) and facts.lifecycle(body) == "stateless":
                self.world.cloud.resources.pop(address(body), None)
        self.world.objects.clear()
        self.world.cloud.logins.restart()
        self.world.password()
        self.edit("environment", **data)
        for role in self.meant:
            self.write(role)

    def confirm(self):
        """Add the annotations that each held claim's message asks for."""
        for role in ("store", "spare"):
            if (handle := self.handle(role)) and (handle.reason or "").endswith("NotConfirmed"):
                self.edit(role, annotations=asked_for(handle))

    def pause(self, role):
        if handle := self.handle(role):
            handle.body["metadata"]["annotations"][names.PAUSED] = "true"

    def restore_from_backup(self):
        """Crossplane owns the parts again once it has reconciled their claims."""
        self.recover()
        self.settle()
        self.world.restore_from_backup()
        for handle in self.handles():
            handle.reconcile()

    def be_joined_by_a_second_cluster(self, **spec):
        """Apply the store's claim, edited, in another cluster, until both clusters have come to rest."""
        self.recover()
        self.settle()
        if not (mine := self.handle("store")) or not mine.ready:
            return
        other = self.world.second_cluster()
        other.apply(merged(self.world.objects[facts.ENVIRONMENT], {"data": {"cluster": "prod-2"}}))
        other.apply(self.world.objects[Ref("v1", "Secret", "shop", "login")])
        other.add(_without_nones(merged(mine.manifest, {"spec": spec})))
        self.displaced = True
        for _ in range(_ROUNDS_TO_REST):
            written = len(self.world.cloud.writes), len(other.cloud.writes)
            other.tick()
            self.tick()
        with promise("a_store_has_one_writer"):
            assert written == (len(self.world.cloud.writes), len(other.cloud.writes))

    def outlast(self):
        """Let hours pass with every fault and mistake in place."""
        for _ in range(6):
            self.settle()
            self.world.now += _PAST_ANY_PATIENCE
            self.tick(2)
            waiting = [h for h in self.handles() if not facts.paused(h.body) and h.phase not in _AT_REST]
            if not (waiting := [h for h in waiting if facts.holds(h.body, "Synced")]):
                break
        with promise("no_wait_lasts_for_ever"):
            assert not waiting, f"{waiting[0].state}: {waiting[0].message}"
        self.world.wait(_PAST_ANY_GRACE)
        with promise("no_access_outlives_the_environments_consent"):
            for handle in self.handles():
                if facts.is_excluded(self.world, handle.body) and not facts.paused(handle.body):
                    # A grant goes after the Usage that protects it, which a broken provider can hold up.
                    used = {dig(part, "spec.of.resourceRef.name") for part in self.world.objects.values()}
                    for key, part in handle.parts.items():
                        assert part["metadata"]["name"] in used or not facts.grant_prefixes(key, part), key

    def recover(self):
        """End every fault of the provider and the API server."""
        world, cloud = self.world, self.world.cloud
        for faults in (
            cloud.failing,
            cloud.frozen,
            cloud.slow,
            cloud.misread,
            world.forbidden,
            world.invalid,
        ):
            faults.clear()
        cloud.resources = self.vanished | cloud.resources
        self.vanished, world.jobs_succeed = {}, True
        world.password()
        for ref, body in list(world.objects.items()):
            body["metadata"]["annotations"].pop(names.PAUSED, None)
            if body["kind"] == "Job" and facts.holds(body, "Failed"):
                world.delete(ref)

    def reconcile(self, role):
        if handle := self.handle(role):
            handle.reconcile()
            self._note_straying()

    def tick(self, times=1):
        for _ in range(times):
            self.world.tick()
            self._note_straying()

    def settle(self):
        self.tick()
        self.world.settle()
        self._note_straying()

    def end(self):
        """Put everything right, see every claim come to rest, then delete them all."""
        self.recover()
        for role in [role for role in self.mistakes if self.handle(role)] + ["environment"]:
            self.blunder(role, {})
        # Two rests after a refusal, a store's grace period, and that of the identity which waits for it.
        for seconds in (*[_PAST_ANY_GRACE] * 5, _PAST_ANY_PATIENCE):
            self.confirm()
            self.world.wait(seconds)
            if all(map(self._is_at_rest, self.handles())):
                break
        with promise("a_healthy_cloud_converges"):
            for handle in self.handles():
                assert self._is_at_rest(handle), f"{handle.ref.name}: {handle.state}: {handle.message}"
        self._delete_everything()

    def _is_at_rest(self, handle):
        """A claim ends Ready, or Stalled for a cause that really stands and that needs a person."""
        if handle.status.get("observedGeneration") not in (None, handle.body["metadata"]["generation"]):
            return False
        if handle.phase == "Ready":
            return handle.ready and facts.holds(handle.body, "Synced")
        return facts.holds(handle.body, "Stalled") and (self.strayed or handle.reason in self._causes(handle))

    def _causes(self, handle):
        world, claim = self.world, handle.body
        for entry in claim["spec"].get("access", ()):
            if facts.level_due(world, claim, entry) != entry["level"]:
                yield "AccessRefused"
            if dig(facts.target(world, claim, entry), "status.phase") != "Ready":
                yield from ("TargetMissing", "NoProgress")
        for part in filter(facts.policies, handle.parts.values()):
            if world.cloud.of(part) is None and "Create" not in facts.policies(part):
                yield "Missing"
        for part in self._stores(handle):
            resource = world.cloud.of(part)
            if resource is not None and facts.owner_id(part, resource) != facts.wanted_owner_id(part):
                yield "NotOwned"
        others = [each.body for each in self.handles() if each.ref != handle.ref]
        taken = {(p["kind"], p["metadata"]["name"]) for each in others for p in facts.controlled(world, each)}
        if any((entry["kind"], entry.get("name")) in taken for entry in handle.inventory.values()):
            yield "NameTaken"
        if "restoreFrom" in claim["spec"] and "source" in handle.parts:
            source = handle.parts["source"]
            if facts.owner_id(source, world.cloud.of(source)) != facts.wanted_owner_id(source):
                yield "NotOwned"
        if self.displaced:
            yield "Displaced"
        if claim["spec"].get("serviceAccount", {}).get("create") is False:
            yield "NotAnnotated"
        # Holdfast may not make a login in a store that it has imported or only observes.
        if claim["kind"] != "BucketClaim" and (
            "importName" in claim["spec"] or facts.is_observing(world, claim)
        ):
            yield "Unreachable"

    def _delete_everything(self):
        world = self.world
        world.cloud.in_order = all(handle.ready for handle in self.handles())
        for roles in (("identity", "guest"), ("store", "spare")):
            for handle in filter(None, map(self.handle, roles)):
                with promise("identities_leave_nothing"):
                    assert not world.users(handle.ref), f"{handle.ref.name} is still in use"
                handle.delete()
            world.settle()
        with promise("identities_leave_nothing"):
            kinds = (kind_of({"apiVersion": each[0], "kind": each[1]}) for each in world.cloud.resources)
            left = [kind.kind for kind in kinds if kind.lifecycle == "stateless"]
            left += [ref.kind for ref, body in world.objects.items() if "ownerReferences" in body["metadata"]]
            assert not left, left

    def _delete(self, ref):
        try:
            self.world.delete(ref)
        except InUseError:
            return

    def _stores(self, handle=None):
        handle = handle or self.handle("store")
        parts = facts.controlled(self.world, handle.body) if handle else []
        return [part for part in parts if facts.lifecycle(part) == "data"]

    def _put_in_the_way(self, owner):
        """Make the cloud hold somebody else's store under the name that the claim wants."""
        trial = copy.deepcopy(self)
        trial.reconcile("store")
        for part in trial._stores():
            self.world.cloud.resources[address(part)] = _tagged(part, resource_for(part), owner)
            self.world.cloud.foreign.add(address(part))
            self.world.cloud.handed_out.add(address(part))
            if part["kind"] == "DatabaseInstance":
                name = address(part)[2]
                self.world.cloud.resources[part["apiVersion"], "Database", "app", name] = {"instance": name}

    def _note_straying(self):
        for role, mistake in self.mistakes.items():
            fields = next(iter(mistake.values()))
            affected = self.handles() if role == "environment" else filter(None, [self.handle(role)])
            if _MOVING & {*fields, *fields.get(self.world.provider, ())}:
                self.strayed |= any(each.phase and each.reason not in HOLDS for each in affected)


def _tagged(part, resource, owner):
    return put(
        resource, kind_of(part).tags.shown, {names.TAG_OWNER_ID: owner} if owner else {"team": "other"}
    )


def _without_nones(value):
    if isinstance(value, dict):
        return {key: _without_nones(item) for key, item in value.items() if item is not None}
    return value

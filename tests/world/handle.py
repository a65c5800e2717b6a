"""One claim in a world: what it says now, and the things that people do to it."""

import base64
import copy

from function.cli.simulation.cluster import ref_of


class Handle:
    def __init__(self, world, ref):
        self.world, self.ref = world, ref

    @property
    def body(self):
        return self.world.objects[self.ref]

    @property
    def status(self):
        return self.body.get("status", {})

    def condition(self, name):
        return next((each for each in self.status.get("conditions", ()) if each["type"] == name), {})

    @property
    def phase(self):
        return self.status.get("phase")

    @property
    def _cause(self):
        causes = (self.condition(name) for name in ("Stalled", "Reconciling"))
        return next((each for each in causes if each.get("status") == "True"), {})

    @property
    def reason(self):
        return self._cause.get("reason")

    @property
    def message(self):
        return self._cause.get("message") or self.status.get("message")

    @property
    def state(self):
        """The phase and the reason. A claim that was refused outright has no phase."""
        return self.phase, self.reason

    @property
    def ready(self):
        return self.condition("Ready").get("status") == "True"

    @property
    def inventory(self):
        return {entry["key"]: entry for entry in self.status.get("inventory", ())}

    @property
    def parts(self):
        """The composed objects by key. They are the stored ones, so a test may change them."""
        return self.world.parts(self.ref)

    def keys(self, prefix=""):
        return sorted(key for key in self.parts if key.startswith(prefix))

    def part(self, prefix):
        """Return the part with this key, or else the only one with this prefix."""
        (key,) = [prefix] if prefix in self.parts else self.keys(prefix)
        return self.parts[key]

    def asked(self, prefix):
        return self.part(prefix)["spec"]["forProvider"]

    def policies(self, prefix):
        return tuple(self.part(prefix)["spec"]["managementPolicies"])

    def in_cloud(self, prefix):
        return self.world.cloud.of(self.part(prefix))

    @property
    def secret(self):
        return {key: base64.b64decode(value).decode() for key, value in self.part("binding/")["data"].items()}

    @property
    def manifest(self):
        """The claim as its author would write it."""
        metadata = {key: self.body["metadata"][key] for key in ("name", "namespace", "annotations")}
        spec = {key: value for key, value in self.body["spec"].items() if key != "crossplane"}
        return copy.deepcopy(
            {"apiVersion": self.ref.api_version, "kind": self.ref.kind, "metadata": metadata, "spec": spec}
        )

    def edit(self, annotations=None, **spec):
        """Change fields, bypassing the XRD's rules. None removes one."""
        manifest = self.manifest
        for holder, name, changes in (
            (manifest, "spec", spec),
            (manifest["metadata"], "annotations", annotations or {}),
        ):
            holder[name] = {
                key: value for key, value in {**holder[name], **changes}.items() if value is not None
            }
        self.world.apply(manifest)
        return self

    def replace(self, **spec):
        """Edit as `kubectl replace` does, wiping the references to the parts."""
        self.body["spec"].pop("crossplane", None)
        return self.edit(**spec)

    def reconcile(self):
        self.world.reconcile(self.ref)
        return self

    def settle(self):
        self.world.settle()
        return self

    def response(self):
        """Return what the function would say now, without acting on it."""
        return self.world.call(self.ref)[1]

    def delete(self):
        self.world.delete(self.ref)

    def delete_part(self, prefix):
        self.world.delete(ref_of(self.part(prefix)))

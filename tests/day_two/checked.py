"""The world that the day-two tests run in."""

import json
import pickle
from functools import cache

from tests import crds
from tests.shared import SHARED
from tests.world import World

_SETTLED = {}


class CheckedWorld(World):
    """Holds every part against the providers' CRDs as it is applied, where those are at hand."""

    # Most tests start with the same bring-up. Off in a test that patches the function.
    reuses = False

    def settle(self, rounds=40):
        """Settle, or take the result from the last time that a world was in this very state."""
        if not self.reuses:
            super().settle(rounds)
            return
        start = repr(self._state())
        if start not in _SETTLED:
            super().settle(rounds)
            _SETTLED[start] = pickle.dumps(self._state())
        own, cloud, logins = pickle.loads(_SETTLED[start])
        # In place, since another cluster may share them.
        for shared, stored in (
            (self.cloud.resources, cloud.pop("resources")),
            (self.cloud.logins.working, logins.pop("working")),
        ):
            shared.clear()
            shared.update(stored)
        for holder, stored in ((self, own), (self.cloud, cloud), (self.cloud.logins, logins)):
            vars(holder).update(stored)

    def _state(self):
        return [
            {
                name: value
                for name, value in vars(holder).items()
                if name not in ("cloud", "cluster", "logins")
            }
            for holder in (self, self.cloud, self.cloud.logins)
        ]

    def apply(self, manifest):
        if manifest["metadata"].get("ownerReferences") and (SHARED / "crds").exists():
            metadata = {key: manifest["metadata"][key] for key in ("name", "labels", "annotations")}
            _validate(json.dumps({**manifest, "metadata": metadata}, sort_keys=True))
        return super().apply(manifest)


@cache
def _validate(text):
    crds.validate(json.loads(text))

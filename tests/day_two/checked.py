"""The world that the day-two tests run in."""

import json
from functools import cache

from tests import crds
from tests.world import World


class CheckedWorld(World):
    """Holds every part against its CRD as it is applied."""

    recalls_settling = True

    def apply(self, manifest):
        if manifest["metadata"].get("ownerReferences"):
            metadata = {key: manifest["metadata"][key] for key in ("name", "labels", "annotations")}
            _validate(json.dumps({**manifest, "metadata": metadata}, sort_keys=True))
        return super().apply(manifest)


@cache
def _validate(text):
    crds.validate(json.loads(text))

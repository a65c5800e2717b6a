"""Which losses people have agreed to, kept from their annotations and the cloud's writes alone."""

import re

from function.api import names
from function.objects.paths import dig
from tests.world.cloud import address

_ANNOTATION = {
    "expireAfterDays": names.CONFIRM_EXPIRY,
    "backupRetentionDays": names.CONFIRM_EXPIRY,
    "version": names.CONFIRM_UPGRADE,
}
_SUFFIXES = ("", "-again", *(f"-again-{count}" for count in range(2, 9)))
_IN_CLOUD = {
    "backupRetentionDays": (
        "backupRetentionPeriod",
        "settings.backupConfiguration.backupRetentionSettings.retainedBackups",
    ),
    "version": ("engineVersionActual", "databaseVersion", "redisVersion"),
}


class Ledger:
    def __init__(self):
        # By store name: the (field, level) changes that may still be made, each with its annotation.
        self.agreed = {}
        # By store name: the annotations whose change has been made.
        self.spent = {}

    def read(self, claim, stores, *, empty):
        """Note what a claim agrees to. While its store is `empty`, it agrees to all that it asks for."""
        given = set(claim["metadata"]["annotations"].items())
        spec = {"backupRetentionDays": 7, **claim["spec"]}
        for name in (address(part)[2] for part in stores):
            self.spent[name] = self.spent.get(name, set()) & given
            for field, annotation in _ANNOTATION.items():
                if (level := spec.get(field)) is None:
                    continue
                fitting = {(annotation, f"{level}{suffix}") for suffix in _SUFFIXES}
                if (fresh := fitting & given - self.spent[name]) or empty:
                    self.agreed.setdefault(name, {})[field, _number(level)] = fresh

    def write(self, name, before, after, *, in_use):
        """Use up the agreement to each loss that a write causes."""
        old = _levels(before)
        for field, new in _levels(after).items():
            if field == "expireAfterDays":
                lost = new < old.get(field, new + 1)
            else:
                lost = new > old.get(field, new) if field == "version" else new < old.get(field, new)
            if lost and in_use:
                assert (field, new) in self.agreed.get(name, {}), f"{field}: {old.get(field)} to {new}"
                self.spent[name] |= self.agreed[name].pop((field, new))


def _levels(resource):
    levels = {
        field: _number(value)
        for field, paths in _IN_CLOUD.items()
        for path in paths
        if (value := dig(resource, path))
    }
    for field, block, days in (("rule", "expiration", "days"), ("lifecycleRule", "condition", "age")):
        for rule in rules if isinstance(rules := dig(resource, field), list) else ():
            found = rule.get(block) or {}
            found = found[0] if isinstance(found, list) else found
            if found.get(days) and "Abort" not in str(rule.get("action")):
                levels["expireAfterDays"] = found[days]
    return levels


def _number(value):
    return int(re.search("[0-9]+", str(value))[0])

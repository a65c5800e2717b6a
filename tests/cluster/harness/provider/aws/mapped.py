"""Kinds whose fields map one to one onto an API's, and what Terraform makes of one that a spec omits."""

from typing import Any, NamedTuple

from tests.cluster.harness.objects import dig
from tests.cluster.harness.provider.aws.common import AwsService, tags_shown
from tests.cluster.harness.provider.service import replacement, shows

KEPT = object()


class Field(NamedTuple):
    """One row of a resource's schema in terraform-provider-aws 6.34.

    `shown` is the dotted path in the API's description, where a list stands for its first item. `sent` is
    the argument's name, if that is another. `omitted` is what a spec without the field asks for: its
    default or zero value, unless the schema has it as `Computed`.
    """

    shown: str
    sent: str | None = None
    omitted: Any = KEPT

    def value_in(self, description):
        for key in self.shown.split("."):
            description = dig(
                description[0] if description and isinstance(description, list) else description, key
            )
        if description is None and self.omitted is not KEPT:
            description = type(self.omitted)()
        return None if description == [] else description


class Mapped(AwsService):
    """Subclasses give `fields` and `describe`. What is in no row stays in the service's record."""

    fields: dict

    def read(self, managed):
        key = self.key(managed)
        description = self.describe(key)
        if not description:
            return None
        mapped = {name: field.value_in(description) for name, field in self.fields.items()}
        tags = tags_shown(self.api.list_tags_for_resource(ResourceName=self.arn(description))["TagList"])
        common = {"id": key, "arn": self.arn(description)}
        return self.records.get(key, {}) | mapped | tags | common | self.computed(managed, description)

    def arn(self, description):
        return description["ARN"]

    def changes(self, managed, seen):
        """Return the fields that an update would set, with their new values."""
        resets = {name: field.omitted for name, field in self.fields.items() if field.omitted is not KEPT}
        return {
            name: value
            for name, value in (resets | self.asked(managed)).items()
            if not same(value, seen.get(name), name)
        }

    def up_to_date(self, managed, seen):
        return not self.changes(managed, seen)

    def needs_replacing(self, managed, seen):
        changes = self.changes(managed, seen)
        fixed = [name for name in self.immutable if name in changes]
        return fixed and replacement(fixed[0], seen.get(fixed[0]), changes[fixed[0]])

    def arguments(self, values):
        rows = {name: self.fields[name] for name in values.keys() & self.fields.keys()}
        return {field.sent or field.shown: values[name] for name, field in rows.items()}

    def record(self, managed):
        unmapped = {name: value for name, value in self.asked(managed).items() if name not in self.fields}
        self.records.setdefault(self.key(managed), {}).update(unmapped)

    def retag(self, managed, seen):
        tags, resource = managed.get("tags", default={}), {"ResourceName": seen["arn"]}
        if removed := sorted((seen["tags"] or {}).keys() - tags.keys()):
            self.api.remove_tags_from_resource(**resource, TagKeys=removed)
        if added := sorted(tags.items() - (seen["tags"] or {}).items()):
            self.api.add_tags_to_resource(**resource, Tags=[{"Key": k, "Value": v} for k, v in added])


def same(asked, seen, name):
    if not asked or not seen:
        return not asked and not seen
    if isinstance(asked, list) and isinstance(asked[0], str):
        return set(asked) == set(seen)
    return shows(asked, seen, name)


def difference(stem, old, new):
    """Return the arguments that take a list from one set of members to another."""
    old, new = set(old or []), set(new or [])
    sides = {f"{stem}ToAdd": sorted(new - old), f"{stem}ToRemove": sorted(old - new)}
    return {argument: members for argument, members in sides.items() if members}


def numbers(version):
    return [int(part) for part in version.split(".") if part.isdigit()]

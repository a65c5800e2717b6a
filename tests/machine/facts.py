"""What is true of a world, worked out from its objects and the manual's rules, without asking the engine."""

from fnmatch import fnmatchcase

from function.api import names
from function.cli.simulation.cluster import Ref
from function.objects.paths import dig
from tests.world.cloud import kind_of

NAMESPACES = ("shop", "reports")
ENVIRONMENT = Ref(names.ENVIRONMENT_API_VERSION, names.ENVIRONMENT_KIND, "", names.DEFAULT_ENVIRONMENT)


def environment(world):
    return world.objects.get(ENVIRONMENT, {}).get("data", {})


def key_of(part):
    return part["metadata"]["annotations"][names.RESOURCE_KEY]


def lifecycle(part):
    """Say what a part is by its type. Its label counts only for a probe, which may do nothing but look."""
    if not policies(part):
        return "stateless"
    probes = part["metadata"]["labels"][names.LABEL_LIFECYCLE] == "probe" and policies(part) == {"Observe"}
    return "probe" if probes else kind_of(part).lifecycle


def policies(part):
    return set(dig(part, "spec.managementPolicies") or ())


def paused(body):
    return names.PAUSED in body["metadata"]["annotations"]


def terminating(part):
    return "deletionTimestamp" in part["metadata"]


def holds(body, condition):
    conditions = dig(body, "status.conditions") or ()
    return any((each["type"], each["status"]) == (condition, "True") for each in conditions)


def controlled(world, claim):
    """Return the objects that a claim controls, whether or not it still refers to them."""
    uid = claim["metadata"]["uid"]
    # A backup tool drops the owner. Crossplane takes back whatever the claim refers to.
    referred = {(each["kind"], each["name"]) for each in dig(claim, "spec.crossplane.resourceRefs") or ()}
    return [
        body
        for ref, body in world.objects.items()
        if (
            owners[0]["uid"] == uid
            if (owners := body["metadata"].get("ownerReferences"))
            else (ref.kind, ref.name) in referred and ref.namespace == claim["metadata"]["namespace"]
        )
    ]


def rights(world, claim):
    """Return what an identity's role and grants ask of the cloud."""
    parts = (part for part in controlled(world, claim) if policies(part) and not terminating(part))
    return {key_of(part): part["spec"]["forProvider"] for part in parts}


def owner_id(part, fields):
    """Return the owner id in a resource's fields, as the cloud shows them."""
    return dig(fields, f"{kind_of(part).tags.shown}.{names.TAG_OWNER_ID}")


def wanted_owner_id(part):
    asked = part["spec"]["forProvider"]
    tags = asked.get("tags") or asked.get("labels") or dig(asked, "settings.userLabels")
    return tags[names.TAG_OWNER_ID]


def is_preview(world, claim):
    return bool(environment(world).get("ephemeral")) and "importName" not in claim["spec"]


def is_observing(world, claim):
    spec = claim["spec"]
    own = spec.get("management", "Observe" if "importName" in spec else "Full")
    return "Observe" in (own, environment(world).get("management"))


def must_exist(world, claim):
    spec = claim["spec"]
    return bool(spec.get("mustExist") or spec.get("importName") or environment(world).get("mustExist"))


def is_armed(world, claim):
    if claim["spec"].get("deletionPolicy") != "Delete" or is_observing(world, claim):
        return False
    name = "{namespace}/{name}".format(**claim["metadata"])
    confirmed = claim["metadata"]["annotations"].get(names.CONFIRM_DESTROY) == name
    spec, globs = claim["spec"], environment(world).get("allowDestroy", ())
    data = spec.get("importName") or spec.get("storageName") or claim["metadata"]["name"]
    both = (name, f"{claim['metadata']['namespace']}/{data}")
    allowed = all(any(fnmatchcase(each, glob) for glob in globs) for each in both)
    return is_preview(world, claim) or (confirmed and allowed)


def target(world, claim, entry):
    namespace = entry.get("namespace", claim["metadata"]["namespace"])
    return world.objects.get(Ref(names.API_VERSION, entry["kind"], namespace, entry["name"]))


def is_disowned(claim):
    return any(entry.get("foreign") for entry in dig(claim, "status.inventory") or ())


def is_excluded(world, claim):
    """Say whether a valid environment leaves out the claim's namespace."""
    data = environment(world)
    return "colour" not in data and claim["metadata"]["namespace"] not in data.get("namespaces", NAMESPACES)


def level_due(world, claim, entry):
    """Return the level that an `access` entry is entitled to; None if it has no consent."""
    if "namespace" not in entry:
        return entry["level"]
    shares = dig(target(world, claim, entry), "spec.shareWith") or ()
    offered = {share["namespace"]: share["level"] for share in shares}.get(claim["metadata"]["namespace"])
    return entry["level"] if offered == "ReadWrite" else offered


def grants_due(world, claim):
    """Return the key prefix of each grant that an identity is entitled to."""
    prefixes = [f"set/{each['name']}/" for each in claim["spec"].get("permissionSets", ())]
    for entry in claim["spec"].get("access", ()):
        where = f"@{entry['namespace']}" if "namespace" in entry else ""
        prefix = f"access/{entry['kind'].removesuffix('Claim').lower()}/{entry['name']}{where}/"
        level = None if is_disowned(target(world, claim, entry)) else level_due(world, claim, entry)
        # Memorystore has no permission to grant.
        if level and (world.provider, entry["kind"]) != ("gcp", "CacheClaim"):
            prefixes.append(f"{prefix}read/")
        if level == "ReadWrite" and entry["kind"] == "BucketClaim":
            prefixes.append(f"{prefix}write/")
    return prefixes


def grant_prefixes(key, part):
    """Return the prefixes under which a part grants something."""
    if not policies(part) or lifecycle(part) != "stateless":
        return []
    own = [key] if key.startswith(("access/", "set/")) else []
    return own + part["metadata"]["annotations"].get(names.SERVES, "").split()


def is_grant(key, part, prefix):
    return any(each.startswith(prefix) for each in grant_prefixes(key, part))

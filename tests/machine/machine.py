"""Hypothesis tells the stories: any of these steps, in any order, with any amount of lag after each."""

import copy
import sys

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from function.api import names
from tests.machine import facts
from tests.machine.story import ENVIRONMENTS, STORES, VERIFY, beginning
from tests.world import use

one_of = st.sampled_from
PASSWORDS = ["the-first-password", "the-second-password", "refused/by/aws/rules", ""]
LOGIN = {"name": "login", "key": "password"}
EDITS = {
    "bucket": {
        "versioning": [True, False],
        "expireAfterDays": [None, 30, 90],
        "shareWith": [[], *([{"namespace": "reports", "level": level}] for level in ("Read", "ReadWrite"))],
    },
    "cache": {"size": ["small", "medium"], "version": [None, "6.2", "7.0", "7.2"]},
    "database": {
        "size": ["small", "medium"],
        "version": ["16", "17"],
        "storageGB": [20, 50],
        "highAvailability": [True, False],
        "backupRetentionDays": [7, 14],
        "passwordSecretRef": [None, LOGIN],
    },
}
COMMON_EDITS = {
    "owner": ["payments", "billing"],
    "tags": [None, {"tier": "gold"}],
    "bindingName": [None, "live"],
    "deletionPolicy": ["Retain", "Delete"],
    "mustExist": [False, True],
    "management": [None, "Observe", "Full"],
}
IDENTITY_SETTINGS = {
    "aws": [
        {
            "oidcIssuer": issuer,
            "podIdentityCluster": cluster,
            "permissionSets": {"tracing": {"policyArns": [arn]}},
        }
        for issuer, cluster, arn in (
            ("oidc.example/id/A", None, "arn:aws:iam::aws:policy/One"),
            (None, "prod", "arn:aws:iam::aws:policy/Other"),
        )
    ],
    "gcp": [
        {"clusterProject": project, "permissionSets": {"tracing": {"roles": [role]}}}
        for project, role in ((None, "roles/one"), ("shop-clusters", "roles/other"))
    ],
}
# What runs after a step, before the next one.
LAG = one_of(["tick", "nothing", "function", "provider", "ticks", "everything"])
# Any number picks one of the parts that there are at the time.
PART = st.integers(0, 30)
# The same edit by `kubectl replace`, which wipes the claim's references to its parts.
REPLACE = one_of([False, False, True])


class Machine(RuleBasedStateMachine):
    cloud = "aws"
    story = None

    @initialize(
        noun=one_of(list(STORES)),
        origin=one_of(["new", "new", "new", "import", "taken", "untagged"]),
        environment=one_of(["plain", *ENVIRONMENTS]),
        settled=st.booleans(),
    )
    def begin(self, noun, origin, environment, settled):
        # Nobody can be in the way of a preview, whose name hashes its UID.
        if environment == "previews" and origin != "import":
            origin = "new"
        self.story = beginning(self.cloud, noun, origin, environment, settled)

    def teardown(self):
        # Not after a failure, which a second one would hide.
        if self.story and not sys.exception():
            self.story.end()

    def run(self, lag):
        story = self.story
        match lag:
            case "tick" | "ticks":
                story.tick(1 if lag == "tick" else 3)
            case "function":
                for role in ("identity", "guest", "store", "spare"):
                    story.reconcile(role)
            case "provider":
                story.world.controllers()
            case "everything":
                story.settle()

    def part(self, number):
        parts = [body for body in self.story.world.objects.values() if "ownerReferences" in body["metadata"]]
        return parts[number % len(parts)] if parts else None

    @rule(seconds=one_of([0, 10, 31, 121, 301, 7 * 86400]), lag=LAG)
    def wait(self, seconds, lag):
        self.story.world.now += seconds
        self.run(lag)

    @rule(number=st.integers(0, 60), replace=REPLACE, lag=LAG)
    def edit_the_store(self, number, replace, lag):
        choices = {**EDITS[self.story.noun], **COMMON_EDITS}
        edits = [{field: value} for field, values in choices.items() for value in values]
        self.story.edit("store", replace, **edits[number % len(edits)])
        self.run(lag)

    @rule(
        level=one_of([None, "Read", "ReadWrite"]),
        more=one_of(
            [
                {},
                {"permissionSets": []},
                {"permissionSets": [{"name": "tracing"}]},
                *({"serviceAccount": {"name": name}} for name in ("checkout", "worker")),
                *({"serviceAccount": {"create": create}} for create in (True, False)),
            ]
        ),
        replace=REPLACE,
        lag=LAG,
    )
    def edit_the_identity(self, level, more, replace, lag):
        story = self.story
        access = (
            [use(story.meant["store"], level if story.noun == "bucket" else "ReadWrite")] if level else []
        )
        story.edit("identity", replace, access=access, **more)
        self.run(lag)

    @rule(role=one_of(["store", "identity", "spare"]), lag=LAG)
    def lose_the_status_write(self, role, lag):
        """Crossplane applies the parts, and is restarted before it stores the status."""
        if handle := self.story.handle(role):
            stored = copy.deepcopy(handle.status)
            self.story.reconcile(role)
            handle.body["status"] = {"conditions": []} | stored
        self.run(lag)

    @rule(lag=LAG)
    def arm(self, lag):
        self.story.arm()
        self.run(lag)

    @rule(step=one_of(["policy", "annotation", "another claim's annotation"]), replace=REPLACE, lag=LAG)
    def disarm(self, step, replace, lag):
        if step == "policy":
            self.story.edit("store", replace, deletionPolicy="Retain")
        else:
            value = None if step == "annotation" else "shop/other"
            self.story.edit("store", replace, {names.CONFIRM_DESTROY: value})
        self.run(lag)

    @precondition(
        lambda self: self.story.noun == "database" or (self.cloud, self.story.noun) == ("aws", "cache")
    )
    @rule(password=one_of(PASSWORDS), lag=LAG, restart=st.booleans(), later=LAG)
    def rotate_the_password(self, password, lag, restart, later):
        self.story.edit("store", passwordSecretRef=LOGIN)
        self.run(lag)
        self.story.world.password(password)
        if restart:
            self.run("function")
            self.story.world.cloud.logins.restart()
        self.run(later)

    @rule(lag=LAG)
    def restart_the_provider(self, lag):
        self.story.world.cloud.logins.restart()
        self.run(lag)

    @rule(again=st.booleans(), lag=LAG)
    def fail_one_read(self, again, lag):
        if again:
            self.story.rebuild()
        self.story.world.cloud.misread.add(self.story.noun)
        self.run(lag)

    @rule(lag=LAG)
    def confirm_what_is_asked(self, lag):
        self.story.confirm()
        self.run(lag)

    # A restored preview has a new UID, and so is held for a new name.
    @precondition(lambda self: not self.story.world.preview)
    @rule(lag=LAG)
    def restore_from_a_backup(self, lag):
        self.story.restore_from_backup()
        self.run(lag)

    @rule(owner=one_of(["payments", "billing"]))
    def start_a_second_cluster(self, owner):
        self.story.be_joined_by_a_second_cluster(owner=owner)

    @rule()
    def let_hours_pass(self):
        self.story.outlast()

    @precondition(lambda self: self.story.noun == "bucket")
    @rule(days=one_of([30, 90]), confirmed=one_of([None, "30", "90"]), lag=LAG)
    def expire(self, days, confirmed, lag):
        self.story.edit("store", annotations={names.CONFIRM_EXPIRY: confirmed}, expireAfterDays=days)
        self.run(lag)

    @rule(
        data=one_of(
            [
                *({"allowDestroy": globs} for globs in ([], ["shop/*"])),
                *({"tags": tags} for tags in (None, {"cost-center": "4711"})),
                *({"verify": verify} for verify in (None, VERIFY)),
                *({"mustExist": must} for must in (False, True)),
                *({"management": management} for management in ("Full", "Observe")),
            ]
        ),
        lag=LAG,
    )
    def edit_the_environment(self, data, lag):
        if not (self.story.world.preview and data.keys() & {"mustExist", "management"}):
            self.story.edit("environment", **data)
        self.run(lag)

    @rule(variant=one_of([0, 1]), asked=st.booleans(), lag=LAG)
    def change_what_identities_get(self, variant, asked, lag):
        self.story.edit("environment", **{self.cloud: IDENTITY_SETTINGS[self.cloud][variant]})
        if asked:
            self.story.edit("identity", permissionSets=[{"name": "tracing"}])
        self.run(lag)

    @precondition(lambda self: self.story.noun == "database")
    @rule(when=one_of(["MaintenanceWindow", "Immediately"]), size=one_of(["small", "large"]), lag=LAG)
    def resize_in_a_window(self, when, size, lag):
        section = {"applyChanges": when, "maintenanceWindow": {"day": "Sunday", "hour": 3}}
        self.story.edit("environment", **{self.cloud: {"database": section}})
        self.story.edit("store", size=size)
        self.run(lag)

    @rule(
        mistake=one_of(
            [
                ("store", {"owner": None}),
                ("store", {"storageName": "typo"}),
                ("identity", {"owner": None}),
                ("environment", {"namespaces": ["elsewhere"]}),
                ("environment", {"colour": "green"}),
                ("environment", {"name": "typo"}),
                ("environment", {"cluster": "typo"}),
                ("cloud", {"region": None}),
                ("cloud", {"providerConfig": "typo"}),
            ]
        ),
        lag=LAG,
        undone=st.booleans(),
    )
    def make_a_mistake(self, mistake, lag, undone):
        role, fields = mistake
        if "region" in fields:
            fields = {"region": {"aws": "us-west-2", "gcp": "us-west2"}[self.cloud]}
        if role == "cloud":
            role, fields = "environment", {self.cloud: fields}
        self.story.blunder(role, fields)
        self.run(lag)
        if undone:
            self.story.blunder(role, {})

    @rule(lag=LAG)
    def undo_the_mistakes(self, lag):
        for role in [*self.story.mistakes, "environment"]:
            self.story.blunder(role, {})
        self.run(lag)

    @rule(role=one_of(["store", "identity", "spare", "guest", "environment"]), lag=LAG, again=st.booleans())
    def delete(self, role, lag, again):
        self.story.delete(role)
        self.run(lag)
        if again and role in self.story.meant:
            self.story.write(role)

    @rule(first=one_of(["store", "identity"]), lag=LAG, again=st.booleans())
    def prune_everything(self, first, lag, again):
        roles = [first, "guest", "identity", "store"]
        for role in roles:
            self.story.delete(role)
            self.run(lag)
        for role in roles:
            if again and role in self.story.meant:
                self.story.write(role)

    @rule(data=one_of([{}, {"mustExist": True}, {"management": "Observe"}]), lag=LAG)
    def rebuild_the_cluster(self, data, lag):
        self.story.rebuild(**({} if self.story.world.preview else data))
        self.run(lag)

    @rule(number=PART, fault=one_of(["fail", "freeze", "slow", "403", "422", "pause", "delete"]), lag=LAG)
    def break_a_part(self, number, fault, lag):
        world = self.story.world
        if not (part := self.part(number)):
            return
        key = facts.key_of(part)
        match fault:
            case "fail":
                world.cloud.failing[key] = "api error AccessDenied"
            case "freeze":
                world.cloud.frozen.add(key)
            case "slow":
                world.cloud.slow.add(key)
            case "403":
                world.forbidden[key] = "denied by policy"
            case "422":
                world.invalid.add(key)
            case "pause" if facts.policies(part):
                part["metadata"]["annotations"][names.PAUSED] = "true"
            case "delete":
                self.story.delete_part(part)
        self.run(lag)

    @rule(fault=one_of(["fail", "freeze", "slow", "403", "jobs fail", "jobs hang", "no password"]), lag=LAG)
    def break_everything(self, fault, lag):
        world = self.story.world
        match fault:
            case "fail":
                world.cloud.failing[""] = "api error Throttling"
            case "freeze":
                world.cloud.frozen.add("")
            case "slow":
                world.cloud.slow.add("")
            case "403":
                keys = (key for handle in self.story.handles() for key in handle.inventory)
                world.forbidden |= dict.fromkeys(keys, "denied by policy")
            case "jobs fail" | "jobs hang":
                world.jobs_succeed = False if fault == "jobs fail" else None
            case "no password":
                world.password("")
        self.run(lag)

    @rule(lag=LAG)
    def recover(self, lag):
        self.story.recover()
        self.run(lag)

    @rule(event=one_of(["vanish", "untag", "give away"]), lag=LAG)
    def meddle_in_the_console(self, event, lag):
        if event == "vanish":
            self.story.vanish()
        else:
            self.story.retag("f" * 32 if event == "give away" else None)
        self.run(lag)

    @rule(management=one_of([None, "Full"]), lag=LAG)
    def hand_over(self, management, lag):
        self.story.hand_over()
        self.story.edit("store", management=management)
        self.run(lag)

    @rule(how=one_of(["time", "snapshot", "rename"]), move=st.booleans(), lag=LAG)
    def add_a_spare(self, how, move, lag):
        """Restore a database beside the old one, or rename a claim, and move the application over."""
        story = self.story
        name = story.meant["store"]["metadata"]["name"]
        if how == "rename":
            spec = {"storageName": name}
        elif story.noun == "database":
            source = {"time": "2027-01-01T00:00:00Z", "snapshot": "1700000000"}[how]
            spec = {"restoreFrom": {"storageName": name, how: source}}
        else:
            spec = {}
        story.add("spare", STORES[story.noun]("spare", **spec))
        if move:
            story.edit("spare", bindingName=f"{name}-{story.noun}")
            self.run(lag)
            story.edit("store", bindingName="old")
        self.run(lag)

    @precondition(lambda self: self.story.noun == "bucket")
    @rule(offered=one_of([None, "Read", "ReadWrite"]), asked=one_of(["Read", "ReadWrite"]), lag=LAG)
    def share(self, offered, asked, lag):
        story = self.story
        story.edit("store", shareWith=[{"namespace": "reports", "level": offered}] if offered else [])
        story.invite(asked)
        self.run(lag)

    @precondition(lambda self: self.story.noun == "bucket")
    @rule(excuse=one_of(["held", "paused"]), left=one_of([None, "Read"]), lag=LAG)
    def withdraw_from_a_borrower_that_does_not_listen(self, excuse, left, lag):
        story = self.story
        self.share("ReadWrite", "ReadWrite", "everything")
        if excuse == "held":
            story.blunder("guest", {"owner": None})
        else:
            story.pause("guest")
        story.edit("store", shareWith=[{"namespace": "reports", "level": left}] if left else [])
        self.run(lag)

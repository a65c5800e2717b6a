"""What happens to copies of the example app. Each has its own namespace, so they run side by side."""

from function.api import names
from tests.cluster.gitops.argo import EXAMPLE, SYNC_PATIENCE, WAVE_DELAY, App
from tests.cluster.harness.objects import dig, load, terminating
from tests.cluster.harness.team import Team, green
from tests.cluster.harness.waiting import throughout, until

OPTIONS = "argocd.argoproj.io/sync-options"
# Long enough for a wave that is not held to go out.
HELD = WAVE_DELAY + 4


class Shop:
    """The example's claims and Deployment, moved to a team's namespace and environment.

    The identity is left out unless it is asked for, since it doubles the time of a first sync.
    """

    def __init__(self, plane, argo, label, *, identity=False):
        self.team = Team(plane, "aws", label).__enter__()
        self.kube, self.app = plane.kube, App(argo, self.team.namespace)
        self.objects = load(*(EXAMPLE / "shop" / folder for folder in ("storage", "identity", "workload")))
        self.bucket, self.identity, self.deployment = self.objects
        for obj in self.objects:
            obj["metadata"]["namespace"] = self.team.namespace
        for claim in (self.bucket, self.identity):
            claim["spec"]["environment"] = self.team.environment["metadata"]["name"]
        if not identity:
            self.objects.remove(self.identity)

    def push(self, image="v1"):
        self.deployment["spec"]["template"]["spec"]["containers"][0]["image"] = image
        self.app.push(*self.objects)

    def deploy(self):
        self.push()
        self.app.synced()
        return self

    @property
    def image(self):
        """The image that the cluster has been told to run, if any."""
        containers = dig(self.kube.get(self.deployment), "spec", "template", "spec", "containers")
        return containers and containers[0]["image"]

    def keeps(self, image):
        throughout(lambda: self.image == image, f"the Deployment's image is {image}", HELD)

    def gets(self, image):
        until(lambda: self.image == image, f"the Deployment's image to be {image}", SYNC_PATIENCE)

    def untouched(self, claim):
        found = self.kube.get(claim)
        return found is not None and not terminating(found)

    def unguard(self):
        for claim in (self.bucket, self.identity):
            del claim["metadata"]["annotations"][OPTIONS]
        return self


def a_new_claim_that_is_refused_blocks_the_workload_until_a_commit_fixes_it(plane, argo):
    shop = Shop(plane, argo, "refused", identity=True)
    shop.kube.delete(shop.team.environment)
    shop.push()

    shop.app.failed_on(shop.bucket, f'EnvironmentConfig "{shop.team.namespace}" does not exist')
    assert shop.kube.get(shop.bucket)["status"]["phase"] == "Stalled"
    assert shop.image is None

    shop.objects.append(shop.team.environment)
    shop.push()
    shop.gets("v1")
    assert green(shop.kube.get(shop.identity))


def an_edit_that_stalls_blocks_the_new_image_until_a_commit_fixes_it(plane, argo):
    shop = Shop(plane, argo, "stalled").deploy()
    shop.bucket["spec"]["expireAfterDays"] = 30
    shop.push("v2")

    shop.app.failed_on(shop.bucket, names.CONFIRM_EXPIRY)
    assert shop.image == "v1"

    shop.bucket["metadata"]["annotations"][names.CONFIRM_EXPIRY] = "30"
    shop.push("v2")
    shop.gets("v2")


def an_edit_holds_the_new_image_for_as_long_as_the_cloud_takes(plane, argo):
    shop = Shop(plane, argo, "edited").deploy()
    with shop.team.faults.lag(shop.team.namespace, "update"):
        shop.bucket["spec"]["versioning"] = False
        shop.push("v2")
        shop.app.waiting_for(shop.bucket)
        shop.keeps("v1")
    shop.gets("v2")


def a_guarded_claim_survives_its_removal_from_git_and_the_deletion_of_its_app(plane, argo):
    shop = Shop(plane, argo, "guarded").deploy()
    shop.objects = [shop.deployment]
    shop.push("v2")

    assert shop.app.synced()["BucketClaim", "invoices"] == "PruneSkipped"
    assert shop.untouched(shop.bucket)

    shop.app.delete()
    assert shop.image is None
    assert shop.untouched(shop.bucket)


def without_the_guard(shop, remove):
    shop.unguard().deploy()
    stored = shop.kube.get(shop.bucket)
    bucket = stored["status"]["outputs"]["bucket"]
    shop.team.cloud.put_object(bucket, "invoice-1", "paid")

    remove()

    shop.kube.wait_gone(shop.identity)
    shop.kube.wait_gone(shop.bucket, SYNC_PATIENCE)
    shop.team.wait_for_no_parts()
    assert shop.team.cloud.objects(bucket) == {"invoice-1": "paid"}


def an_unguarded_claim_goes_when_removed_from_git_and_its_data_stays(plane, argo):
    shop = Shop(plane, argo, "pruned", identity=True)
    without_the_guard(shop, lambda: shop.app.push(shop.deployment))


def an_unguarded_claim_goes_with_its_app_and_its_data_stays(plane, argo):
    shop = Shop(plane, argo, "deleted")
    without_the_guard(shop, shop.app.delete)


SCENARIOS = (
    a_new_claim_that_is_refused_blocks_the_workload_until_a_commit_fixes_it,
    an_edit_that_stalls_blocks_the_new_image_until_a_commit_fixes_it,
    an_edit_holds_the_new_image_for_as_long_as_the_cloud_takes,
    a_guarded_claim_survives_its_removal_from_git_and_the_deletion_of_its_app,
    an_unguarded_claim_goes_when_removed_from_git_and_its_data_stays,
    an_unguarded_claim_goes_with_its_app_and_its_data_stays,
)

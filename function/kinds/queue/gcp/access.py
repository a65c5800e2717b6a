"""Who may publish to a queue's topic and pull from its subscription."""

import re

from function.api.gcp import Gcp
from function.api.rights import READ, WRITE
from function.claims.context import Context
from function.clouds.common.sections import needed
from function.clouds.common.target import Target
from function.clouds.gcp.members import Grantable, member, member_type
from function.kinds.queue import dead_letters
from function.rules.part import Part

PUBSUB = "pubsub.gcp.m.upbound.io/v1beta1"
TOPIC_MEMBER = member_type(PUBSUB, "TopicIAMMember")
SUBSCRIPTION_MEMBER = member_type(PUBSUB, "SubscriptionIAMMember")
_PUBLISH, _PULL = "roles/pubsub.publisher", "roles/pubsub.subscriber"
# No lesser role can set the policy of a topic or a subscription.
_GRANTOR = "roles/pubsub.admin"
GRANTABLE = (
    Grantable(TOPIC_MEMBER, (_PUBLISH,), _GRANTOR),
    Grantable(SUBSCRIPTION_MEMBER, (_PULL,), _GRANTOR),
)
TOPIC_NAME = r"[A-Za-z][A-Za-z0-9._~+%-]*"


def grants(target: Target, email: str, context: Context[Gcp]) -> list[Part]:
    """Return what lets an account receive, dead letters included, and send."""
    name, who = target.cloud_name, {"project": context.cloud.project, "member": f"serviceAccount:{email}"}
    pulled = {"read/queue/": name} if READ in target.rights else {}
    if pulled and dead_letters.is_granted(target):
        pulled["read/dead-letter/"] = dead_letters.cloud_name(name)
    parts = [
        member(target.prefix + key, SUBSCRIPTION_MEMBER, {**who, "subscription": each, "role": _PULL})
        for key, each in pulled.items()
    ]
    if WRITE in target.rights:
        # Only the cloud knows an import's topic. A bare name cannot lead into another project.
        reported = target.outputs.get("topic", "")
        topic = reported if target.claim.spec.import_name and re.fullmatch(TOPIC_NAME, reported) else name
        parts.append(
            member(f"{target.prefix}write/", TOPIC_MEMBER, {**who, "topic": topic, "role": _PUBLISH})
        )
    return parts


def forwarding(subscription: str, dead_letter_topic: str, context: Context[Gcp]) -> list[Part]:
    """Return what lets Pub/Sub itself move dead letters. These grants are the queue's, and stay with it."""
    project = context.cloud.project
    number = needed(context.cloud.project_number, "gcp.projectNumber", context)
    agent = f"serviceAccount:service-{number}@gcp-sa-pubsub.iam.gserviceaccount.com"
    return [
        Part(
            f"dead-letter-{purpose}",
            type_.as_setting(),
            {"project": project, field: name, "role": role, "member": agent},
            role,
            {"project": project, "role": role, "member": agent},
            external_name=f"projects/{project}/{field}s/{name}/{role}/{agent}",
        )
        for purpose, type_, field, name, role in (
            ("pull", SUBSCRIPTION_MEMBER, "subscription", subscription, _PULL),
            ("publish", TOPIC_MEMBER, "topic", dead_letter_topic, _PUBLISH),
        )
    ]

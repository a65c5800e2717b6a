"""A QueueClaim on Pub/Sub."""

from typing import Any

from function.claims.kind import Listed, Simulated
from function.clouds.gcp.store import GcpStore, ProviderNeeds
from function.kinds.queue.gcp import access
from function.kinds.queue.gcp.blueprint import NAME_LENGTH, SUBSCRIPTION, TOPIC, describe


def _made_up(subscription: Simulated) -> dict[str, Any]:
    """An import's spec states neither its topic nor its ordering."""
    asked = subscription.asked
    return {
        "topic": asked.get("topic", f"projects/{asked['project']}/topics/{subscription.token}"),
        "enableMessageOrdering": asked.get(
            "enableMessageOrdering", subscription.claim_spec.get("ordered", False)
        ),
    }


GCP = GcpStore(
    describe=describe,
    resource_types=(TOPIC, SUBSCRIPTION, access.TOPIC_MEMBER, access.SUBSCRIPTION_MEMBER),
    cloud_name=lambda claim, context: context.store_name(claim, NAME_LENGTH),
    grant_types=(access.SUBSCRIPTION_MEMBER, access.TOPIC_MEMBER),
    grants=access.grants,
    grantable=access.GRANTABLE,
    # No field of an environment shows whether the cluster has provider-gcp-pubsub.
    is_installed=lambda _: False,
    provider=lambda _: ProviderNeeds(),
    listed={"pubsub.googleapis.com/Subscription": Listed.STORE, "pubsub.googleapis.com/Topic": Listed.PART},
    made_up={SUBSCRIPTION: _made_up},
)

"""Claims that use no day-two field keep their keys, names and policies. A change here strands or deletes."""

import copy

from tests.world import bucket, cache, database, identity, use

# Key, object name, cloud name, and the initials of the management policies.
PINNED = {
    "aws": """
        bucket invoices-bucket-26147d954a41b9bb hf-shop-invoices-2c68b8eb165ed387 OU
        public-access-block invoices-public-access-block-502169f1dea66ddc
            hf-shop-invoices-2c68b8eb165ed387 OCU
        encryption invoices-encryption-ef08bc30ca990657 hf-shop-invoices-2c68b8eb165ed387 OCU
        versioning invoices-versioning-7745a5e05aea1278 hf-shop-invoices-2c68b8eb165ed387 OCU
        ownership-controls invoices-ownership-controls-15030cf4f893db53 hf-shop-invoices-2c68b8eb165ed387 OCU
        policy invoices-policy-22d54a32b5fbcdf4 hf-shop-invoices-2c68b8eb165ed387 OCU
        lifecycle invoices-lifecycle-39ce9f8be12515c9 hf-shop-invoices-2c68b8eb165ed387 OCU
        binding/invoices-bucket invoices-bucket - -
        user sessions-user-3a644ba5ad2bd9bc hf-shop-sessions-c21737ff5942 OU
        user-group sessions-user-group-bf91a5c22c6683e8 hf-shop-sessions-c21737ff5942 OU
        cache sessions-cache-d03687c33a9f8703 hf-shop-sessions-c21737ff5942 OU
        binding/sessions-cache sessions-cache - -
        database orders-database-e37afcf83131fc93 hf-shop-orders-8b9c89846da79382 OU
        binding/orders-database orders-database - -
        identity checkout-identity-ea66d9a35cbb7cf7 holdfast-shop-checkout-8f353aac226c256f OCUD
        access/bucket/invoices/read/e22a56e6 checkout-access-bucket-invoices-read-e22a56e6-27e9f11274566291
            bucket-invoices-read-e22a56e6c25906bd OCUD
        access/bucket/invoices/usage/e2a4290c
            checkout-access-bucket-invoices-usage-e2a4290c-d6fb80ed3d374831 - -
        access/bucket/invoices/write/ad22e959
            checkout-access-bucket-invoices-write-ad22e959-e09a51c4d2ac2393
            bucket-invoices-write-ad22e9597f1aca48 OCUD
        access/cache/sessions/read/ad51d10a checkout-access-cache-sessions-read-ad51d10a-082ab257c3256b1b
            cache-sessions-read-ad51d10a8faca612 OCUD
        access/cache/sessions/usage/605e62f7 checkout-access-cache-sessions-usage-605e62f7-2eb676aa29a5c06b
            - -
        access/database/orders/read/4a809362 checkout-access-database-orders-read-4a809362-a0d385ad046fbec1
            database-orders-read-4a8093625c2c4b22 OCUD
        access/database/orders/usage/9cb4a4a6
            checkout-access-database-orders-usage-9cb4a4a6-176197772b4193ef - -
        attachment/4989e244 checkout-attachment-4989e244-d0ad753c6f376523 AWSXRayDaemonWriteAccess OCUD
        service-account/checkout checkout - -
    """,
    "gcp": """
        bucket invoices-bucket-2978d46afc3fa7a7 hf-shop-invoices-ad35d1a35c76248f OU
        binding/invoices-bucket invoices-bucket - -
        cache sessions-cache-ce849e6991e6a678 hf-shop-sessions-7c1234dcc613 OU
        binding/sessions-cache sessions-cache - -
        database orders-database-8714b4e4b3fda9e2 hf-shop-orders-a5ef960c40b1fd2a OU
        sql-database orders-sql-database-05f993820c701c61 app OU
        binding/orders-database orders-database - -
        identity checkout-identity-98f498dc024d0b4e hf-shop-check-fdee4e89cbd89d86 OCUD
        workload-identity/a1030bba checkout-workload-identity-a1030bba-4d339b2cc5abbfaf
            roles/iam.workloadIdentityUser OCUDL
        access/bucket/invoices/read/cea80388 checkout-access-bucket-invoices-read-cea80388-92a37044019d3e34
            roles/storage.objectViewer OCUDL
        access/bucket/invoices/read/metadata/3f9f260f
            checkout-access-bucket-invoices-read-metadata-197efd2d96a03523
            roles/storage.legacyBucketReader OCUDL
        access/bucket/invoices/write/f38a7a4e
            checkout-access-bucket-invoices-write-f38a7a4e-3d7a9ae06bfd13ea roles/storage.objectUser OCUDL
        access/bucket/invoices/usage/e53e1f25
            checkout-access-bucket-invoices-usage-e53e1f25-9ba8e3ad4a83b4fe - -
        access/cache/sessions/usage/fa3ac057 checkout-access-cache-sessions-usage-fa3ac057-928b45e5b7a62bb6
            - -
        access/database/orders/read/connect/03b917a7
            checkout-access-database-orders-read-connect-0-fdf7d5b72e667d80 roles/cloudsql.client OCUDL
        access/database/orders/read/login/51a0d5ea
            checkout-access-database-orders-read-login-51a-b96021e7c26dd2d8 roles/cloudsql.instanceUser OCUDL
        access/database/orders/read/user/cc3b4ed3
            checkout-access-database-orders-read-user-cc3b-275885f944734a21
            hf-shop-check-fdee4e89cbd89d86@shop-prod.iam OCU
        access/database/orders/usage/94724753
            checkout-access-database-orders-usage-94724753-b8a1cfa927b32b0f - -
        role/c555ae60 checkout-role-c555ae60-a84719ba8c47c0f7 roles/cloudtrace.agent OCUDL
        order/c9f904aa checkout-order-c9f904aa-0555628c045371a6 - -
        order/f139b7c7 checkout-order-f139b7c7-4327d8a0571b55e0 - -
        order/fdf721d9 checkout-order-fdf721d9-b4f156e6307d3055 - -
        order/34800941 checkout-order-34800941-00d4159cc1019cd4 - -
        order/5270c3b0 checkout-order-5270c3b0-9e0787f4d550ddc2 - -
        order/fad9b667 checkout-order-fad9b667-1a07b04fca7e0275 - -
        order/818bb2d0 checkout-order-818bb2d0-52e78362610fb2f6 - -
        service-account/checkout checkout - -
    """,
}
STORES = (bucket(), cache(), database())
SHOP = (*STORES, identity(*map(use, STORES), permissionSets=[{"name": "tracing"}]))
DAY_TWO_STATUS = {"wouldChange", "pendingChanges", "ephemeral"}


def _inventory(claims):
    return [
        word
        for claim in claims
        for key, entry in claim.inventory.items()
        for word in (
            key,
            claim.parts[key]["metadata"]["name"],
            entry.get("cloudName", "-"),
            "".join(policy[0] for policy in claim.parts[key].get("spec", {}).get("managementPolicies", "-")),
        )
    ]


def test_a_plain_claim_has_the_pinned_keys_names_and_policies(world, monkeypatch):
    # A grant's key hashes the ARN of the database's secret, which had this account when the keys were pinned.
    monkeypatch.setattr("tests.facts.aws.ACCOUNT", "000844895956")
    claims = [world.add(manifest) for manifest in SHOP]

    world.settle()

    assert _inventory(claims) == PINNED[world.provider].split()
    assert not any(DAY_TWO_STATUS & claim.status.keys() for claim in claims)


def test_spelling_out_the_defaults_changes_no_part_and_guarding_a_live_store_nothing_in_the_cloud(
    world, storage
):
    claim = world.up(storage())
    before, writes = copy.deepcopy(claim.parts), list(world.cloud.writes)

    world.configure(mustExist=False, management="Full", ephemeral=False)
    assert claim.edit(mustExist=False, management="Full").settle().parts == before

    claim.edit(mustExist=True).settle()
    assert (claim.ready, claim.parts.keys(), world.cloud.writes) == (True, before.keys(), writes)

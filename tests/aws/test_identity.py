"""Who may assume a role, and exactly what it may then do."""

import json

import pytest

from function.api import names
from tests.world import World, bucket, cache, database, identity, use
from tests.world.claims import KEY_ARN

ISSUER = "oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE"
POD_IDENTITY = {"oidcIssuer": None, "podIdentityCluster": "prod"}


def statements(claim, prefix, field="policy"):
    return json.loads(claim.asked(prefix)[field])["Statement"]


def test_with_irsa_one_service_account_may_assume_the_role():
    claim = World("aws").up(identity(serviceAccount={"name": "worker"}))
    assert statements(claim, "identity", "assumeRolePolicy") == [
        {
            "Effect": "Allow",
            "Principal": {"Federated": f"arn:aws:iam::111122223333:oidc-provider/{ISSUER}"},
            "Action": ["sts:AssumeRoleWithWebIdentity"],
            "Condition": {
                "StringEquals": {
                    f"{ISSUER}:sub": "system:serviceaccount:shop:worker",
                    f"{ISSUER}:aud": "sts.amazonaws.com",
                }
            },
        }
    ]
    role = claim.part("identity")["metadata"]["annotations"][names.EXTERNAL_NAME]
    annotations = claim.part("service-account/worker")["metadata"]["annotations"]
    assert annotations["eks.amazonaws.com/role-arn"] == f"arn:aws:iam::111122223333:role/{role}"


def test_an_issuer_pasted_as_a_url_gives_the_same_trust():
    pasted = World("aws", aws={"oidcIssuer": f"https://{ISSUER}/"}).up(identity())
    assert pasted.asked("identity") == World("aws").up(identity()).asked("identity")


def test_with_pod_identity_one_service_account_of_one_cluster_may_assume_the_role():
    claim = World("aws", aws=POD_IDENTITY).up(identity())
    (trust,) = statements(claim, "identity", "assumeRolePolicy")
    assert trust["Principal"] == {"Service": "pods.eks.amazonaws.com"}
    assert trust["Action"] == ["sts:AssumeRole", "sts:TagSession"]
    assert trust["Condition"]["StringEquals"] == {
        "aws:RequestTag/eks-cluster-arn": "arn:aws:eks:eu-west-1:111122223333:cluster/prod",
        "aws:RequestTag/kubernetes-namespace": "shop",
        "aws:RequestTag/kubernetes-service-account": "checkout",
    }
    link = {"clusterName": "prod", "namespace": "shop", "serviceAccount": "checkout", "region": "eu-west-1"}
    assert (
        claim.asked("pod-identity/").items()
        >= {**link, "roleArn": claim.status["outputs"]["roleArn"]}.items()
    )
    assert "eks.amazonaws.com/role-arn" not in claim.part("service-account/")["metadata"]["annotations"]


def test_only_the_association_is_late_initialised_because_aws_picks_its_name():
    claim = World("aws", aws=POD_IDENTITY).up(identity(permissionSets=[{"name": "tracing"}]))
    assert names.EXTERNAL_NAME not in claim.part("pod-identity/")["metadata"]["annotations"]
    assert "LateInitialize" in claim.policies("pod-identity/")
    assert (
        claim.policies("identity")
        == claim.policies("attachment/")
        == ("Observe", "Create", "Update", "Delete")
    )


def test_a_role_has_the_boundary_and_no_policies_of_its_own():
    fields = World("aws").up(bucket(), identity(use(bucket()))).asked("identity")
    # The provider cannot remove the last entry of inlinePolicy or managedPolicyArns.
    assert fields.keys() == {"assumeRolePolicy", "permissionsBoundary", "forceDetachPolicies", "tags"}
    assert fields["permissionsBoundary"] == "arn:aws:iam::111122223333:policy/workload-boundary"
    assert fields["forceDetachPolicies"] is True


@pytest.mark.parametrize(
    ("data", "field"),
    [
        ({"aws": {"permissionsBoundary": None}}, "aws.permissionsBoundary"),
        ({"aws": {"oidcIssuer": None}}, "aws.oidcIssuer or aws.podIdentityCluster"),
        ({"cluster": None}, "cluster"),
    ],
)
def test_what_only_identities_need_is_missed_only_by_them(data, field):
    world = World("aws", **data)
    claim = world.add(identity())
    world.up(bucket())
    assert claim.message == f'environment "holdfast" has no {field}, which IdentityClaims need'
    assert not claim.parts


def test_a_bucket_grant_reaches_one_bucket_in_this_account_and_only_its_objects():
    world = World("aws")
    arn = world.up(bucket()).status["outputs"]["arn"]
    claim = world.up(identity(use(bucket())))
    (read,), (write,) = (statements(claim, f"access/bucket/invoices/{level}/") for level in ("read", "write"))
    assert set(read["Action"]) == {
        "s3:GetObject",
        "s3:GetObjectTagging",
        "s3:GetObjectVersion",
        "s3:ListBucket",
        "s3:GetBucketLocation",
    }
    # Not DeleteObjectVersion: versioning would be no protection against the application.
    assert set(write["Action"]) == {
        *("s3:PutObject", "s3:PutObjectTagging", "s3:DeleteObject", "s3:AbortMultipartUpload"),
        *("s3:ListMultipartUploadParts", "s3:ListBucketMultipartUploads"),
    }
    for statement in (read, write):
        assert statement["Resource"] == [arn, f"{arn}/*"]
        assert statement["Condition"] == {"StringEquals": {"aws:ResourceAccount": "111122223333"}}
    assert claim.asked("access/bucket/invoices/read/")["role"] == claim.status["outputs"]["roleName"]


def test_a_cache_grant_names_both_the_group_and_its_user():
    world = World("aws")
    name = world.up(cache()).status["outputs"]["instance"]
    (statement,) = statements(world.up(identity(use(cache()))), "access/cache/sessions/read/")
    prefix = "arn:aws:elasticache:eu-west-1:111122223333"
    assert statement["Action"] == ["elasticache:Connect"]
    assert statement["Resource"] == [f"{prefix}:replicationgroup:{name}", f"{prefix}:user:{name}"]


def test_a_database_grant_reads_only_the_secret_that_rds_made_for_that_instance():
    world = World("aws")
    outputs = world.up(database()).status["outputs"]
    _, secret = statements(world.up(identity(use(database()))), "access/database/orders/read/")
    instance = f"arn:aws:rds:eu-west-1:111122223333:db:{outputs['instance']}"
    assert "secretsmanager:GetSecretValue" in secret["Action"]
    assert secret["Resource"] == [outputs["secretArn"]]
    assert list(secret["Condition"]["StringEquals"].values()) == [instance]


@pytest.mark.parametrize(
    ("level", "actions"), [("Read", ["kms:Decrypt"]), ("ReadWrite", ["kms:Decrypt", "kms:GenerateDataKey"])]
)
def test_the_key_is_granted_as_far_as_needed_and_only_through_the_service(level, actions):
    claim = World("aws", aws={"kmsKeyArn": KEY_ARN}).up(bucket(), identity(use(bucket(), level)))
    (statement,) = statements(claim, "key/")
    assert (statement["Action"], statement["Resource"]) == (actions, [KEY_ARN])
    assert statement["Condition"] == {"StringEquals": {"kms:ViaService": ["s3.eu-west-1.amazonaws.com"]}}


def test_an_identity_with_no_storage_is_not_granted_the_key():
    assert not World("aws", aws={"kmsKeyArn": KEY_ARN}).up(identity()).keys("key/")


def test_a_permission_set_is_attached_or_filled_in():
    claim = World("aws").up(
        identity(permissionSets=[{"name": "tracing"}, {"name": "queue", "resource": "jobs"}])
    )
    role, policy = claim.status["outputs"]["roleName"], "arn:aws:iam::aws:policy/AWSXRayDaemonWriteAccess"
    assert claim.asked("attachment/") == {"role": role, "policyArn": policy}
    assert claim.part("attachment/")["metadata"]["annotations"][names.EXTERNAL_NAME] == f"{role}/{policy}"
    assert statements(claim, "set/queue") == [
        {
            "Effect": "Allow",
            "Action": ["sqs:SendMessage"],
            "Resource": ["arn:aws:sqs:eu-west-1:111122223333:shop_jobs"],
        }
    ]


@pytest.mark.parametrize(
    ("namespace", "entry", "why"),
    [
        ("shop", {"name": "queue"}, "it needs a resource"),
        ("shop", {"name": "tracing", "resource": "jobs"}, "it takes no resource"),
        ("shop", {"name": "traceing"}, 'no such set (did you mean "tracing"?)'),
        ("other", {"name": "queue", "resource": "jobs"}, "not offered to namespace other"),
    ],
)
def test_a_permission_set_that_cannot_be_had_grants_nothing_and_says_why(namespace, entry, why):
    claim = World("aws").add(identity(namespace=namespace, permissionSets=[entry])).settle()
    assert claim.state == ("Stalled", "AccessRefused")
    assert why in claim.message
    assert claim.keys() == ["identity"]


@pytest.mark.parametrize(("region", "partition"), [("cn-north-1", "aws-cn"), ("us-gov-west-1", "aws-us-gov")])
def test_every_arn_is_in_the_regions_partition(region, partition):
    boundary = f"arn:{partition}:iam::111122223333:policy/workload-boundary"
    world = World("aws", aws={"region": region, "permissionsBoundary": boundary, **POD_IDENTITY})
    stores = [bucket(), cache(), database(passwordSecretRef=world.password())]
    world.up(*stores, identity(*map(use, stores)))
    sent = str([body for ref, body in world.objects.items() if ref.kind != "EnvironmentConfig"])
    assert sent.count("arn:") == sent.count(f"arn:{partition}:") > 10

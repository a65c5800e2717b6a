"""Roles and their grants."""

from tests.cluster.harness.provider.aws.common import (
    ACCOUNT,
    AwsService,
    tag_list,
    tags_shown,
    unless_missing,
)
from tests.cluster.harness.provider.service import reformatted

GROUP = "iam.aws.m.upbound.io"


class Role(AwsService):
    group, kind = GROUP, "Role"
    immutable = ("path",)
    echoed = ("forceDetachPolicies",)
    defaults = (("path", "/"), ("maxSessionDuration", 3600), ("description", ""))

    def computed(self, managed, record):
        role = self.cloud.iam.get_role(RoleName=managed.name)["Role"]
        return tags_shown(role.get("Tags", [])) | {
            "arn": role["Arn"],
            "uniqueId": role["RoleId"],
            "assumeRolePolicy": reformatted(role["AssumeRolePolicyDocument"]),
            "permissionsBoundary": role.get("PermissionsBoundary", {}).get("PermissionsBoundaryArn", ""),
        }

    def create(self, managed):
        self.cloud.iam.create_role(
            RoleName=managed.name,
            Path=managed.get("path", default="/"),
            AssumeRolePolicyDocument=managed["assumeRolePolicy"],
        )
        self.update(managed)

    def update(self, managed):
        iam, role = self.cloud.iam, {"RoleName": managed.name}
        iam.update_assume_role_policy(**role, PolicyDocument=managed["assumeRolePolicy"])
        iam.untag_role(**role, TagKeys=[tag["Key"] for tag in iam.list_role_tags(**role)["Tags"]])
        iam.tag_role(**role, Tags=tag_list(managed))
        if boundary := managed.get("permissionsBoundary"):
            iam.put_role_permissions_boundary(**role, PermissionsBoundary=boundary)
        else:
            iam.delete_role_permissions_boundary(**role)
        super().update(managed)

    def delete(self, managed):
        iam, role = self.cloud.iam, {"RoleName": managed.name}
        if managed.get("forceDetachPolicies"):
            for name in iam.list_role_policies(**role)["PolicyNames"]:
                iam.delete_role_policy(**role, PolicyName=name)
            for policy in iam.list_attached_role_policies(**role)["AttachedPolicies"]:
                iam.detach_role_policy(**role, PolicyArn=policy["PolicyArn"])
        iam.delete_role(**role)
        super().delete(managed)


class RolePolicy(AwsService):
    group, kind = GROUP, "RolePolicy"

    def key(self, managed):
        return f"{managed['role']}:{managed.name}"

    def read(self, managed):
        found = unless_missing(
            self.cloud.iam.get_role_policy, RoleName=managed["role"], PolicyName=managed.name
        )
        return found and {
            "id": self.key(managed),
            "role": managed["role"],
            "policy": reformatted(found["PolicyDocument"]),
        }

    def create(self, managed):
        self.cloud.iam.put_role_policy(
            RoleName=managed["role"], PolicyName=managed.name, PolicyDocument=managed["policy"]
        )

    update = create

    def delete(self, managed):
        unless_missing(self.cloud.iam.delete_role_policy, RoleName=managed["role"], PolicyName=managed.name)


class RolePolicyAttachment(AwsService):
    group, kind = GROUP, "RolePolicyAttachment"
    generates_name = True

    def key(self, managed):
        return f"{managed['role']}/{managed['policyArn']}"

    def read(self, managed):
        found = unless_missing(self.cloud.iam.list_attached_role_policies, RoleName=managed["role"])
        attached = found and managed["policyArn"] in {
            policy["PolicyArn"] for policy in found["AttachedPolicies"]
        }
        return self.asked(managed) | {"id": self.key(managed)} if attached else None

    def create(self, managed):
        self.cloud.iam.attach_role_policy(RoleName=managed["role"], PolicyArn=managed["policyArn"])

    def delete(self, managed):
        unless_missing(
            self.cloud.iam.detach_role_policy, RoleName=managed["role"], PolicyArn=managed["policyArn"]
        )


class PodIdentityAssociation(AwsService):
    group, kind = "eks.aws.m.upbound.io", "PodIdentityAssociation"
    generates_name = True

    def key(self, managed):
        return f"a-{managed['clusterName']}-{managed['namespace']}-{managed['serviceAccount']}"

    def computed(self, managed, record):
        key = self.key(managed)
        arn = f"arn:aws:eks:{record['region']}:{ACCOUNT}:podidentityassociation/{record['clusterName']}/{key}"
        return {"associationId": key, "associationArn": arn, "tagsAll": record.get("tags")}


SERVICES = (Role, RolePolicy, RolePolicyAttachment, PodIdentityAssociation)

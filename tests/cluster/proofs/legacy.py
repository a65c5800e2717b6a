"""Stores that somebody made by hand on AWS, and the claims that import them."""

from tests.cluster.harness.objects import ref
from tests.cluster.proofs.steps import owner_tag

PASSWORD = "the-legacy-password"


def database(team, **arguments):
    """Make the example's database, but for the arguments, and return a claim that observes it."""
    name = f"legacy-{team.namespace}"
    usual = {
        "Engine": "postgres",
        "EngineVersion": "16.8",
        "DBInstanceClass": "db.t4g.small",
        "AllocatedStorage": 20,
        "StorageType": "gp3",
        "BackupRetentionPeriod": 7,
        "DBName": "app",
        "MasterUsername": "legacy",
        "ManageMasterUserPassword": True,
        "VpcSecurityGroupIds": team.environment["data"]["aws"]["database"]["securityGroupIds"],
    }
    made = team.cloud.rds.create_db_instance(DBInstanceIdentifier=name, **usual | arguments)
    claim = team.claim("DatabaseClaim", importName=name)
    return handed_over(team, claim, team.cloud.rds, made["DBInstance"]["DBInstanceArn"])


def cache(team, **arguments):
    """Do the same for a cache."""
    name = f"legacy-{team.namespace}"
    usual = {
        "ReplicationGroupDescription": "legacy",
        "Engine": "valkey",
        "CacheNodeType": "cache.t4g.micro",
        "NumCacheClusters": 1,
        "TransitEncryptionEnabled": True,
        "AtRestEncryptionEnabled": True,
        "SecurityGroupIds": team.environment["data"]["aws"]["cache"]["securityGroupIds"],
    }
    made = team.cloud.elasticache.create_replication_group(ReplicationGroupId=name, **usual | arguments)
    team.kube.apply(ref("v1", "Secret", name, team.namespace, stringData={"password": PASSWORD}))
    claim = team.claim("CacheClaim", importName=name, passwordSecretRef={"name": name, "key": "password"})
    return handed_over(team, claim, team.cloud.elasticache, made["ReplicationGroup"]["ARN"])


def handed_over(team, claim, api, arn):
    tags = [{"Key": key, "Value": value} for key, value in owner_tag(team, claim).items()]
    api.add_tags_to_resource(ResourceName=arn, Tags=tags)
    team.provider.poll(team.namespace)
    team.ready(claim)
    return claim

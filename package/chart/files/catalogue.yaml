# Generated from function/api and function/clouds by `make generate`. Do not edit.
claims:
  BucketClaim:
    plural: bucketclaims
    storage: true
  CacheClaim:
    plural: cacheclaims
    storage: true
  DatabaseClaim:
    plural: databaseclaims
    storage: true
  IdentityClaim:
    plural: identityclaims
    storage: false
gcpRoles:
  BucketIAMMember:
  - roles/storage.legacyBucketReader
  - roles/storage.objectUser
  - roles/storage.objectViewer
  ProjectIAMMember:
  - roles/cloudsql.client
  - roles/cloudsql.instanceUser
  ServiceAccountIAMMember:
  - roles/iam.workloadIdentityUser
kinds:
  aws:
  - bucketlifecycleconfigurations.s3.aws.m.upbound.io
  - bucketownershipcontrols.s3.aws.m.upbound.io
  - bucketpolicies.s3.aws.m.upbound.io
  - bucketpublicaccessblocks.s3.aws.m.upbound.io
  - buckets.s3.aws.m.upbound.io
  - bucketserversideencryptionconfigurations.s3.aws.m.upbound.io
  - bucketversionings.s3.aws.m.upbound.io
  - instances.rds.aws.m.upbound.io
  - podidentityassociations.eks.aws.m.upbound.io
  - replicationgroups.elasticache.aws.m.upbound.io
  - rolepolicies.iam.aws.m.upbound.io
  - rolepolicyattachments.iam.aws.m.upbound.io
  - roles.iam.aws.m.upbound.io
  - usergroups.elasticache.aws.m.upbound.io
  - users.elasticache.aws.m.upbound.io
  gcp:
  - bucketiammembers.storage.gcp.m.upbound.io
  - buckets.storage.gcp.m.upbound.io
  - databaseinstances.sql.gcp.m.upbound.io
  - databases.sql.gcp.m.upbound.io
  - instances.redis.gcp.m.upbound.io
  - projectiammembers.cloudplatform.gcp.m.upbound.io
  - serviceaccountiammembers.cloudplatform.gcp.m.upbound.io
  - serviceaccounts.cloudplatform.gcp.m.upbound.io
  - users.sql.gcp.m.upbound.io
partTags:
- holdfast-owner-id
- holdfast-environment
- holdfast-namespace
- holdfast-kind
- holdfast-claim
- owner

# A development cluster: most policies only warn, any data may be destroyed, and previews clean up after themselves.
registry: registry.example.com/platform

function:
  replicas: 1

providers:
  aws:
    install: true
    extraKinds: [QueueClaim]
    serviceAccountAnnotations:
      eks.amazonaws.com/role-arn: arn:aws:iam::444455556666:role/crossplane-provider

environments:
  holdfast:
    name: dev
    cluster: dev-eu-1
    allowDestroy: ["*"]
    aws: &account
      accountId: "444455556666"
      region: eu-west-1
      permissionsBoundary: arn:aws:iam::444455556666:policy/workload-boundary
      podIdentityCluster: dev-eu-1
      database: {subnetGroup: dev-db, securityGroupIds: [sg-0d1e2f3a]}
      cache: {subnetGroup: dev-cache, securityGroupIds: [sg-0d1e2f3a]}
  previews:
    name: previews
    cluster: dev-eu-1
    namespaces: [pr-*]
    ephemeral: true
    aws: *account

# The environment of the cluster that will replace it: the same name, account and region, so the same data.
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: holdfast
data:
  name: prod
  cluster: prod-green # Its identities are its own.
  management: Observe # Remove this to take over writing, once blue only observes.
  mustExist: true # Remove this once every claim is Ready, so that teams can add storage again.
  aws:
    accountId: "111122223333"
    region: eu-west-1
    permissionsBoundary: arn:aws:iam::111122223333:policy/workload-boundary
    oidcIssuer: oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE

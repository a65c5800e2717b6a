# A bucket is shared within one environment, which both namespaces must be allowed to use.
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: holdfast
data:
  name: prod
  cluster: prod-eu-1
  namespaces: [shop, reports]
  aws:
    accountId: "111122223333"
    region: eu-west-1
    permissionsBoundary: arn:aws:iam::111122223333:policy/workload-boundary
    oidcIssuer: oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE

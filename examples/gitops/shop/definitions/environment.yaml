# Guarded, because claims stall without it.
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: holdfast
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
data:
  name: prod
  cluster: prod-eu-1
  namespaces: [shop]
  aws:
    accountId: "111122223333"
    region: eu-west-1
    providerConfig: default
    permissionsBoundary: arn:aws:iam::111122223333:policy/workload-boundary
    oidcIssuer: oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE

apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata:
  name: holdfast
data:
  name: prod
  cluster: prod-eu-1
  verify: # Assume the role, and reach each bucket that the identity was granted.
    image: amazon/aws-cli:2.27.0
    command:
      - sh
      - -ec
      - |
        aws sts get-caller-identity
        echo "$HOLDFAST_ACCESS" | grep -o '"bucket": "[^"]*"' | cut -d '"' -f 4 | while read -r bucket; do
          aws s3api head-bucket --bucket "$bucket"
        done
  aws:
    accountId: "111122223333"
    region: eu-west-1
    permissionsBoundary: arn:aws:iam::111122223333:policy/workload-boundary
    oidcIssuer: oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE

# Holdfast as one step of your own pipeline. It makes the bucket; the next step adds a ConfigMap that a
# service catalogue could read. The claim is Ready only when both steps' resources are.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: catalogued-bucket
spec:
  compositeTypeRef:
    apiVersion: holdfast.fn.crossplane.io/v1alpha1
    kind: BucketClaim
  mode: Pipeline
  pipeline:
    - step: holdfast
      functionRef:
        name: function-holdfast
      input:
        apiVersion: holdfast.fn.crossplane.io/v1beta1
        kind: Input
        environment: # In place of an EnvironmentConfig.
          name: prod
          aws:
            accountId: "111122223333"
            region: eu-west-1
    - step: catalogue
      functionRef:
        name: function-patch-and-transform
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: catalogue-entry
            base:
              apiVersion: v1
              kind: ConfigMap
              metadata:
                labels:
                  example.com/catalogue: bucket
            patches:
              - {type: FromCompositeFieldPath, fromFieldPath: spec.owner, toFieldPath: data.owner}
              - {type: FromCompositeFieldPath, fromFieldPath: status.outputs.bucket, toFieldPath: data.bucket}
            readinessChecks:
              - type: None

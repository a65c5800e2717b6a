apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-holdfast
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: >-
      Turns short claims for identities, buckets, caches and databases into AWS or GCP resources. Data
      outlives mistakes, identities leave nothing behind, and Ready means usable.
    meta.crossplane.io/readme: >-
      Install this Function under the name function-holdfast, then the Configuration
      configuration-holdfast, which defines the claims.
spec:
  capabilities: [composition]
  crossplane:
    version: ">=v2.3.0-0"

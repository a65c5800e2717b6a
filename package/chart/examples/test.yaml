# A test cluster, here on GCP: the policies on access are enforced, while the rest are still being audited.
registry: registry.example.com/platform

providers:
  gcp:
    install: true
    extraKinds: [QueueClaim]
    serviceAccountAnnotations:
      iam.gke.io/gcp-service-account: crossplane@acme-test.iam.gserviceaccount.com

environments:
  holdfast:
    name: test
    cluster: test-eu-1
    allowDestroy: [load-tests/*]
    gcp:
      project: acme-test
      projectNumber: "123456789012"
      region: europe-west1
      network: projects/acme-test/global/networks/main
      permissionSets:
        tracing: {roles: [roles/cloudtrace.agent]}

admission:
  permissionsBoundary: {mode: Enforce}
  additiveGrants: {mode: Enforce}

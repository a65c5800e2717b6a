# kube-state-metrics configuration, for --custom-resource-state-config-file.
# It needs list and watch on CustomResourceDefinitions and on these kinds. Kinds that are not installed are skipped.
kind: CustomResourceStateMetrics
spec:
  resources:
    - groupVersionKind: {group: holdfast.fn.crossplane.io, version: v1alpha1, kind: BucketClaim}
      <<: &claim
        metricNamePrefix: holdfast_claim
        # The owner is on every series, so that any alert can be routed by it.
        labelsFromPath:
          kind: [kind]
          namespace: [metadata, namespace]
          name: [metadata, name]
          owner: [spec, owner]
        metrics:
          - name: info
            help: A claim exists, whether or not it has a status yet.
            labelsFromPath:
              environment: [spec, environment]
              ephemeral: [status, ephemeral]
            each:
              type: Info
              info:
                path: [metadata, uid]
                labelsFromPath:
                  uid: []
          - name: phase
            help: Where the claim stands.
            each:
              type: StateSet
              stateSet:
                path: [status, phase]
                labelName: phase
                list: [Provisioning, Updating, Ready, Retrying, Stalled]
          - name: on_delete
            help: What deleting the claim would do now.
            each:
              type: StateSet
              stateSet:
                path: [status, onDelete]
                labelName: on_delete
                list: [Retain, Delete]
          - name: condition
            help: 1 if the condition is True, else 0.
            each:
              type: Gauge
              gauge:
                path: [status, conditions]
                valueFrom: [status]
                labelsFromPath:
                  type: [type]
                  reason: [reason]
          - name: generation
            help: The generation of the claim's spec.
            each:
              type: Gauge
              gauge:
                path: [metadata, generation]
          - name: observed_generation
            help: The generation that the phase and the conditions describe.
            each:
              type: Gauge
              gauge:
                path: [status, observedGeneration]
    - {<<: *claim, groupVersionKind: {group: holdfast.fn.crossplane.io, version: v1alpha1, kind: CacheClaim}}
    - {<<: *claim, groupVersionKind: {group: holdfast.fn.crossplane.io, version: v1alpha1, kind: DatabaseClaim}}
    - {<<: *claim, groupVersionKind: {group: holdfast.fn.crossplane.io, version: v1alpha1, kind: IdentityClaim}}

    - groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: Bucket}
      <<: &part
        metricNamePrefix: holdfast_part
        # A resource of these kinds that no claim made is reported too, without a lifecycle.
        labelsFromPath:
          kind: [kind]
          namespace: [metadata, namespace]
          name: [metadata, name]
          claim: [metadata, labels, crossplane.io/composite]
          lifecycle: [metadata, labels, holdfast.fn.crossplane.io/lifecycle]
        metrics:
          - name: synced
            help: 1 if the provider's last attempt succeeded; 0 if it failed, or there has been none.
            each:
              type: Gauge
              gauge:
                path: [status, conditions, "[type=Synced]", status]
                nilIsZero: true
          - name: deletion_timestamp_seconds
            help: When the deletion began. Absent until then.
            each:
              type: Gauge
              gauge:
                path: [metadata, deletionTimestamp]
    - {<<: *part, groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: BucketLifecycleConfiguration}}
    - {<<: *part, groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: BucketOwnershipControls}}
    - {<<: *part, groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: BucketPolicy}}
    - {<<: *part, groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: BucketPublicAccessBlock}}
    - {<<: *part, groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: BucketServerSideEncryptionConfiguration}}
    - {<<: *part, groupVersionKind: {group: s3.aws.m.upbound.io, version: v1beta1, kind: BucketVersioning}}
    - {<<: *part, groupVersionKind: {group: eks.aws.m.upbound.io, version: v1beta1, kind: PodIdentityAssociation}}
    - {<<: *part, groupVersionKind: {group: elasticache.aws.m.upbound.io, version: v1beta1, kind: ReplicationGroup}}
    - {<<: *part, groupVersionKind: {group: elasticache.aws.m.upbound.io, version: v1beta1, kind: User}}
    - {<<: *part, groupVersionKind: {group: elasticache.aws.m.upbound.io, version: v1beta1, kind: UserGroup}}
    - {<<: *part, groupVersionKind: {group: iam.aws.m.upbound.io, version: v1beta1, kind: Role}}
    - {<<: *part, groupVersionKind: {group: iam.aws.m.upbound.io, version: v1beta1, kind: RolePolicy}}
    - {<<: *part, groupVersionKind: {group: iam.aws.m.upbound.io, version: v1beta1, kind: RolePolicyAttachment}}
    - {<<: *part, groupVersionKind: {group: rds.aws.m.upbound.io, version: v1beta1, kind: Instance}}
    - {<<: *part, groupVersionKind: {group: cloudplatform.gcp.m.upbound.io, version: v1beta1, kind: ProjectIAMMember}}
    - {<<: *part, groupVersionKind: {group: cloudplatform.gcp.m.upbound.io, version: v1beta1, kind: ServiceAccount}}
    - {<<: *part, groupVersionKind: {group: cloudplatform.gcp.m.upbound.io, version: v1beta1, kind: ServiceAccountIAMMember}}
    - {<<: *part, groupVersionKind: {group: redis.gcp.m.upbound.io, version: v1beta1, kind: Instance}}
    - {<<: *part, groupVersionKind: {group: sql.gcp.m.upbound.io, version: v1beta1, kind: Database}}
    - {<<: *part, groupVersionKind: {group: sql.gcp.m.upbound.io, version: v1beta1, kind: DatabaseInstance}}
    - {<<: *part, groupVersionKind: {group: sql.gcp.m.upbound.io, version: v1beta1, kind: User}}
    - {<<: *part, groupVersionKind: {group: storage.gcp.m.upbound.io, version: v1beta1, kind: Bucket}}
    - {<<: *part, groupVersionKind: {group: storage.gcp.m.upbound.io, version: v1beta1, kind: BucketIAMMember}}

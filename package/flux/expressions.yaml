# The source of health-checks.yaml; `make generate` repeats `claim` for each kind.
# Flux tries inProgress, failed and current in that order, and waits when none is true. It also
# waits on an object with no status: CEL cannot ask whether a top-level name exists.
claim:
  inProgress: |-
    has(metadata.deletionTimestamp) ||
    (has(metadata.annotations) && 'crossplane.io/paused' in metadata.annotations &&
    metadata.annotations['crossplane.io/paused'] == 'true')
  # A claim that is refused outright has no observedGeneration; Synced says what was refused.
  failed: |-
    has(status.conditions) &&
    status.conditions.exists(c, c.type == 'Stalled' && c.status == 'True') &&
    ((has(status.observedGeneration) && status.observedGeneration == metadata.generation) ||
    status.conditions.exists(c, c.type == 'Synced' && c.status == 'False' && c.reason == 'ReconcileError' &&
    has(c.observedGeneration) && c.observedGeneration == metadata.generation))
  current: |-
    has(status.observedGeneration) && status.observedGeneration == metadata.generation &&
    has(status.phase) && status.phase == 'Ready' && has(status.conditions) &&
    ['Ready', 'Synced'].all(t, status.conditions.exists(c, c.type == t && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration == metadata.generation)))
definition:
  current: |-
    has(status.conditions) &&
    (has(spec.claimNames) ? ['Established', 'Offered'] : ['Established']).all(t,
    status.conditions.exists(c, c.type == t && c.status == 'True' &&
    (!has(c.observedGeneration) || c.observedGeneration == metadata.generation)))

# Generated from the Lua beside it by `make generate`. Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  labels:
    app.kubernetes.io/part-of: argocd
data:
  resource.customizations.health.holdfast.fn.crossplane.io_IdentityClaim: &holdfast-claim |
    -- Argo CD health of a Holdfast claim. Runs without Lua's string and math libraries.
    local metadata = obj.metadata
    local status = obj.status or {}

    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready or {}
    local synced = conditions.Synced or {}
    local stalled = conditions.Stalled or {}

    local function holds(condition)
      return condition.status == "True"
        and (condition.observedGeneration or metadata.generation) == metadata.generation
    end

    local function verdict(health, message)
      return { status = health, message = message }
    end

    if (metadata.annotations or {})["crossplane.io/paused"] == "true" then
      return verdict("Suspended", "Paused by the crossplane.io/paused annotation")
    end

    local current = status.observedGeneration ~= nil and status.observedGeneration == metadata.generation

    -- A claim that is refused outright gets conditions but no status fields. Only Synced says which
    -- generation was refused, and an earlier refusal must not fail the commit that fixes it.
    local failed = synced.status == "False"
      and synced.reason == "ReconcileError"
      and synced.observedGeneration == metadata.generation

    if stalled.status == "True" and (current or failed) then
      return verdict("Degraded", stalled.message or stalled.reason)
    end

    -- Crossplane could not finish, so the phase may be left over from its last good run.
    if failed then
      return verdict("Progressing", synced.message)
    end

    if not current then
      return verdict("Progressing", "Waiting for Holdfast to see the current spec")
    end

    if status.phase ~= "Ready" then
      return verdict("Progressing", status.message or status.phase)
    end

    if holds(ready) and holds(synced) then
      return verdict("Healthy", status.message or "Ready")
    end

    return verdict("Progressing", ready.message or "Waiting for Crossplane to report Ready and Synced")
  resource.customizations.health.holdfast.fn.crossplane.io_BucketClaim: *holdfast-claim
  resource.customizations.health.holdfast.fn.crossplane.io_CacheClaim: *holdfast-claim
  resource.customizations.health.holdfast.fn.crossplane.io_DatabaseClaim: *holdfast-claim
  resource.customizations.health.holdfast.fn.crossplane.io_QueueClaim: *holdfast-claim
  resource.customizations.health.apiextensions.crossplane.io_CompositeResourceDefinition: |
    -- Argo CD health of a CompositeResourceDefinition: Healthy once its kinds can be applied.
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      conditions[condition.type] = condition
    end

    local needed = { "Established" }
    if (obj.spec or {}).claimNames ~= nil then
      table.insert(needed, "Offered")
    end

    for _, name in ipairs(needed) do
      local condition = conditions[name] or {}
      -- A failed update leaves Established as it was, at the old generation.
      local generation = condition.observedGeneration or obj.metadata.generation
      if condition.status ~= "True" or generation ~= obj.metadata.generation then
        return { status = "Progressing", message = "Waiting for the current spec to be " .. name }
      end
    end

    return { status = "Healthy", message = "Established" }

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

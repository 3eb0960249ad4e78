-- Argo CD's health check for a Study. Like a Job, it is Progressing until it is complete.
local status = obj.status or {}
if status.observedGeneration ~= obj.metadata.generation then
  return { status = "Progressing", message = "Waiting for the Halvard operator to see this spec." }
end

local holds = {}
for _, condition in ipairs(status.conditions or {}) do
  if condition.status == "True" or condition.type == "Ready" then
    holds[condition.type] = condition.reason .. ": " .. (condition.message or "")
  end
end

if holds.Failed then
  return { status = "Degraded", message = holds.Failed }
elseif holds.Complete then
  return { status = "Healthy", message = holds.Complete }
elseif holds.Suspended then
  return { status = "Suspended", message = holds.Suspended }
end
return { status = "Progressing", message = holds.Waiting or holds.Ready or "" }

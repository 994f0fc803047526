-- name: read_cost_weights
SELECT * FROM cost_weights;

-- name: devices_in_unit
SELECT min(devices) AS devices FROM accelerator_kinds
WHERE :resource GLOB pattern
  AND NOT EXISTS (SELECT 1 FROM ordinary_devices WHERE lower(:resource) || '.' GLOB pattern);

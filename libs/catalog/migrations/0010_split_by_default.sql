-- Up Migration

-- For new sellers only. At this safety the recorded week keeps 99% of its sales (docs/allocation.md).
ALTER TABLE catalog.tenants ALTER stock_policy SET DEFAULT 'split', ALTER split_safety SET DEFAULT 25;

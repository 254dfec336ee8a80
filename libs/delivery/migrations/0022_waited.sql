-- Up Migration

-- On the confirmation of a change: how long its target had been owed a write. Nothing else keeps the change's time.
ALTER TABLE delivery.audit ADD waited_ms bigint;

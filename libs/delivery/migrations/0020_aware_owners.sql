-- Up Migration

-- Equal to `owner` if that replica knows provisional listings. An older one changes only `owner`.
ALTER TABLE delivery.partition_owners ADD aware_owner uuid;

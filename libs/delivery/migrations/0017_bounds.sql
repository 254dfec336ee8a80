-- Up Migration

CALL catalog.bound_columns('delivery.audit', '{"target": 1000, "sku": 1000, "vendor_code": 1000, "message": 1000}');

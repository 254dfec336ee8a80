-- Up Migration

CREATE INDEX ledger_no_figure ON delivery.ledger (tenant_id) WHERE kind = 'stock' AND reason = 'no-figure';

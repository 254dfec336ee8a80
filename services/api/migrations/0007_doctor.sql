-- Up Migration

ALTER TABLE api.account_jobs DROP CONSTRAINT account_jobs_kind_check,
  ADD CONSTRAINT account_jobs_kind_check CHECK (kind IN ('pull', 'creation', 'dry-run', 'doctor'));

-- Of the last run that finished. It holds no secret and no buyer's data.
CREATE TABLE api.doctor_reports (
  tenant_id text NOT NULL,
  account text NOT NULL,
  report jsonb NOT NULL,
  PRIMARY KEY (tenant_id, account),
  FOREIGN KEY (tenant_id, account) REFERENCES catalog.accounts
);

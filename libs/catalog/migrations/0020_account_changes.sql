-- Up Migration

-- Tells the services of a changed account, so that they need not keep reading all accounts.
-- Its argument names the column that holds the account.
CREATE FUNCTION catalog.announce_account() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
DECLARE
  changed constant jsonb := coalesce(to_jsonb(NEW), to_jsonb(OLD));
BEGIN
  PERFORM pg_notify('shelfsync_account_changed', (changed ->> 'tenant_id') || '/' || (changed ->> TG_ARGV[0]));
  RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER UPDATE ON catalog.accounts
  FOR EACH ROW EXECUTE FUNCTION catalog.announce_account('id');
CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON catalog.account_credentials
  FOR EACH ROW EXECUTE FUNCTION catalog.announce_account('account');

-- Up Migration

-- G11: setting an account to anything but live takes its listings out of live too, even if the account was not live.
CREATE FUNCTION catalog.take_listings_out_of_live() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
DECLARE
  name text;
BEGIN
  -- A listing that was deleted may still be owed its last zero, under the mode that it had.
  FOREACH name IN ARRAY ARRAY['listings', 'known_offers'] LOOP
    EXECUTE format('UPDATE catalog.%1$I SET %2$I = NULL WHERE (tenant_id, account) = ($1, $2) AND %2$I = ''live''', name, TG_ARGV[0])
    USING NEW.tenant_id, NEW.id;
  END LOOP;
  RETURN NULL;
END $$;
CREATE TRIGGER stock_leaves_live AFTER UPDATE OF stock_mode ON catalog.accounts FOR EACH ROW
  WHEN (NEW.stock_mode <> 'live') EXECUTE FUNCTION catalog.take_listings_out_of_live('stock_mode');
CREATE TRIGGER price_leaves_live AFTER UPDATE OF price_mode ON catalog.accounts FOR EACH ROW
  WHEN (NEW.price_mode <> 'live') EXECUTE FUNCTION catalog.take_listings_out_of_live('price_mode');
CREATE TRIGGER content_leaves_live AFTER UPDATE OF content_mode ON catalog.accounts FOR EACH ROW
  WHEN (NEW.content_mode <> 'live') EXECUTE FUNCTION catalog.take_listings_out_of_live('content_mode');

CREATE INDEX listings_live_on_their_own ON catalog.listings (tenant_id, account)
  WHERE stock_mode = 'live' OR price_mode = 'live' OR content_mode = 'live';

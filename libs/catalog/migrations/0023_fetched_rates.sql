-- Up Migration

ALTER TABLE catalog.exchange_rates
  -- The source that fetched it. Null for the seller's own, which no source replaces while it is in force.
  ADD source text,
  -- Why it is not believed. Until a person clears this, the row holds prices as a lapsed one does (G9).
  ADD doubt text;

CREATE FUNCTION catalog.own_edited_rate() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.source := NULL;
  IF NEW.rate <> OLD.rate AND NEW.doubt = OLD.doubt THEN
    NEW.doubt := NULL;
  END IF;
  RETURN NEW;
END $$;
-- Sources only add rows, so one that is edited becomes the seller's own.
CREATE TRIGGER own_edited_rate BEFORE UPDATE ON catalog.exchange_rates FOR EACH ROW
  WHEN ((NEW.rate, NEW.valid_until) IS DISTINCT FROM (OLD.rate, OLD.valid_until)) EXECUTE FUNCTION catalog.own_edited_rate();

CALL catalog.bound_columns('catalog.exchange_rates', '{"rate": 1000, "source": 63, "doubt": 1000}');

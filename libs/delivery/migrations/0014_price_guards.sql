-- Up Migration

ALTER TABLE delivery.ledger
  -- With approved_value, what an approval is for: the regular price behind it, and the floor or ceiling that it passes.
  ADD COLUMN approved_basis bigint,
  ADD COLUMN approved_hold text,
  -- A revert approves a price before it arrives. One that a later change brings is not covered.
  ADD COLUMN approved_until timestamptz,
  -- Prices that were replaced up to then no longer limit a step.
  ADD COLUMN window_from timestamptz,
  -- While a promotion's price may be on sale: the last regular price that passed the guards, as a detail with `afterPromotion`.
  ADD COLUMN fallback jsonb,
  -- The last that was itself on sale. It becomes the fallback if the marketplace rejects a regular price.
  ADD COLUMN shown_regular jsonb,
  -- The last rejection was of the wanted price, so it is the fallback's turn.
  ADD COLUMN wanted_rejected boolean NOT NULL DEFAULT false;

-- Each confirmed price that another has replaced. The present one is in the ledger.
CREATE TABLE delivery.past_prices (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  tenant_id text NOT NULL,
  account text NOT NULL,
  target text NOT NULL,
  price_minor bigint NOT NULL,
  basis_minor bigint NOT NULL,
  currency text NOT NULL,
  promotion text,
  -- When the next price was sent, and when it was confirmed.
  next_sent_at timestamptz NOT NULL,
  at timestamptz NOT NULL
);

CREATE FUNCTION delivery.is_approved(l delivery.ledger, price jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (l.approved_value = (price ->> 'priceMinor')::bigint AND l.approved_basis = (price ->> 'basisMinor')::bigint
  AND (price #>> '{hold,code}' IS NULL OR price #>> '{hold,code}' = l.approved_hold)
  AND l.changed_at < coalesce(l.approved_until, 'infinity')) IS TRUE;

-- The regular price that a detail stands for. Null for an unchecked promotion, which does not say.
CREATE FUNCTION delivery.regular_price(price jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN CASE WHEN price ->> 'promotion' IS NULL THEN price
  WHEN price -> 'basisMinor' <> price -> 'priceMinor'
    THEN price || jsonb_build_object('priceMinor', price -> 'basisMinor', 'crossedOutMinor', NULL, 'promotion', NULL) END;

-- In PL/pgSQL, so that it adds nothing to the planning of a lane's statements.
CREATE FUNCTION delivery.promotion_runs(tenant text, of_account text, of_target text, promotion text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (
    SELECT FROM catalog.listings l JOIN catalog.promotions p USING (tenant_id, sku)
    WHERE (l.tenant_id, l.account, l.price_target, p.id) = (tenant, of_account, of_target, promotion)
      AND p.starts_at <= now() AND now() < p.ends_at);
END $$;

-- A price is confirmed by a write, by a reading or on leaving quarantine, and forgotten on a change of mode or a restore.
CREATE FUNCTION delivery.remember_price() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  was constant jsonb := OLD.confirmed_detail;
  became constant jsonb := NEW.confirmed_detail;
  is_confirmation constant boolean := became IS NOT NULL AND (
    (OLD.confirmed_version, was) IS DISTINCT FROM (NEW.confirmed_version, became)
    OR (OLD.resend_after IS NOT NULL AND NEW.resend_after IS NULL));
  latest constant jsonb := CASE WHEN is_confirmation THEN became
    WHEN OLD.sent_detail IS DISTINCT FROM NEW.sent_detail THEN NEW.sent_detail END;
  regular jsonb;
  live jsonb;
BEGIN
  IF was ? 'basisMinor' AND (was -> 'priceMinor', was -> 'basisMinor', was -> 'currency', was -> 'promotion')
      IS DISTINCT FROM (became -> 'priceMinor', became -> 'basisMinor', became -> 'currency', became -> 'promotion') THEN
    INSERT INTO delivery.past_prices (tenant_id, account, target, price_minor, basis_minor, currency, promotion, next_sent_at, at)
    VALUES (NEW.tenant_id, NEW.account, NEW.target, (was ->> 'priceMinor')::bigint, (was ->> 'basisMinor')::bigint,
      was ->> 'currency', was ->> 'promotion', CASE WHEN is_confirmation AND OLD.lease_id IS NOT NULL THEN NEW.sent_at ELSE now() END, now());
  END IF;
  IF is_confirmation AND delivery.is_approved(NEW, became) THEN
    NEW.window_from := now();
  END IF;

  IF OLD.mode <> NEW.mode THEN
    NEW.fallback := NULL;
    NEW.shown_regular := NULL;
    NEW.approved_value := NULL;
  ELSIF latest ->> 'promotion' IS NOT NULL THEN
    -- A first price was measured against the live one.
    live := CASE WHEN OLD.observed_value > (latest ->> 'priceMinor')::bigint THEN latest || jsonb_build_object(
      'priceMinor', OLD.observed_value, 'basisMinor', OLD.observed_value, 'crossedOutMinor', NULL, 'promotion', NULL) END;
    NEW.shown_regular := coalesce(CASE WHEN was ->> 'promotion' IS NULL THEN coalesce(was, live) END, OLD.shown_regular)
      || jsonb_build_object('hold', NULL, 'afterPromotion', latest -> 'promotion');
    regular := coalesce(OLD.fallback, delivery.regular_price(was), delivery.regular_price(latest), live);
    IF is_confirmation AND (regular -> 'priceMinor', regular -> 'currency') <> (became -> 'basisMinor', became -> 'currency') THEN
      regular := coalesce(delivery.regular_price(became), regular);
    END IF;
    NEW.fallback := regular || jsonb_build_object('hold', NULL, 'afterPromotion', latest -> 'promotion');
  ELSIF is_confirmation AND OLD.fallback IS NOT NULL THEN
    -- A lost write of the promotion's price can still land on top of this one.
    NEW.fallback := CASE WHEN NEW.resend_after IS NOT NULL
      THEN became || jsonb_build_object('hold', NULL, 'afterPromotion', OLD.fallback -> 'afterPromotion') END;
    NEW.shown_regular := NEW.fallback;
  END IF;
  RETURN NEW;
END $$;

UPDATE delivery.ledger SET approved_basis = (detail ->> 'basisMinor')::bigint, approved_hold = detail #>> '{hold,code}'
WHERE kind = 'price' AND approved_value = value;

-- What was confirmed so far is in the audit, which does not say which prices were a promotion's. Those confirmed
-- during one are left out.
WITH promoted AS MATERIALIZED (
  SELECT tenant_id, sku, starts_at, ends_at FROM catalog.promotions
  UNION ALL
  SELECT tenant_id, sku, (old_row ->> 'starts_at')::timestamptz, least((old_row ->> 'ends_at')::timestamptz, at)
  FROM catalog.history WHERE table_name = 'promotions' AND old_row IS NOT NULL AND at > now() - interval '90 days'
), audited AS (
  SELECT tenant_id, account, target, sku, value, at, status, vendor_code, lag(id) OVER later IS NULL AS is_first,
    lead(value) OVER later AS next_value, lead(at) OVER later AS next_at, lead(status) OVER later AS next_status
  FROM delivery.audit WHERE action = 'set-price' AND status IN ('confirmed', 'dry-run')
  WINDOW later AS (PARTITION BY tenant_id, account, target ORDER BY id)
), confirmed AS (
  SELECT tenant_id, account, target, sku, value, at, next_value, next_at FROM audited WHERE status = 'confirmed' AND next_status = 'confirmed'
  UNION ALL
  -- A price that had stood for long has left the audit. It was higher or lower as the list price was.
  SELECT a.tenant_id, a.account, a.target, a.sku, round(a.value * h.ratio)::bigint, h.at, a.value, a.at
  FROM audited a, LATERAL (
    SELECT at, (old_row ->> 'list_price_minor')::numeric / nullif((new_row ->> 'list_price_minor')::numeric, 0) AS ratio
    FROM catalog.history h
    WHERE (h.tenant_id, h.sku, h.table_name) = (a.tenant_id, a.sku, 'products') AND h.at BETWEEN a.at - interval '1 day' AND a.at
      AND old_row -> 'list_price_minor' <> new_row -> 'list_price_minor' ORDER BY h.at DESC LIMIT 1) h
  WHERE a.is_first AND a.status = 'confirmed' AND a.vendor_code IS DISTINCT FROM 'already-shown' AND a.at > now() - interval '24 hours'
    AND a.value * h.ratio BETWEEN 1 AND 1e13
)
INSERT INTO delivery.past_prices (tenant_id, account, target, price_minor, basis_minor, currency, next_sent_at, at)
SELECT c.tenant_id, c.account, c.target, c.value, c.value, l.confirmed_detail ->> 'currency', c.next_at, c.next_at
FROM confirmed c JOIN delivery.ledger l ON (l.kind, l.tenant_id, l.account, l.target) = ('price', c.tenant_id, c.account, c.target)
WHERE c.next_value <> c.value AND c.next_at > now() - interval '90 days' AND l.confirmed_detail ? 'currency'
  AND NOT EXISTS (SELECT FROM promoted p WHERE (p.tenant_id, p.sku) = (c.tenant_id, c.sku) AND c.at >= p.starts_at AND c.at < p.ends_at)
ORDER BY c.next_at;
CREATE INDEX ON delivery.past_prices (tenant_id, account, target, at);

-- The guards let no such step through, so where the audit has one, a person or a revert approved it.
UPDATE delivery.ledger l SET window_from = restart.at
FROM (
  SELECT p.tenant_id, p.account, p.target, max(p.at) AS at
  FROM (
    SELECT *, lead(basis_minor) OVER (PARTITION BY tenant_id, account, target ORDER BY at) AS next_minor
    FROM delivery.past_prices WHERE at > now() - interval '24 hours') p
  JOIN delivery.ledger r ON (r.kind, r.tenant_id, r.account, r.target) = ('price', p.tenant_id, p.account, p.target),
  coalesce(p.next_minor, (r.confirmed_detail ->> 'basisMinor')::bigint) next(minor)
  WHERE least(p.basis_minor, next.minor) * 100 < greatest(p.basis_minor, next.minor) * (100 - (r.detail ->> 'maxStepPercent')::int)
    OR (p.next_minor IS NULL AND r.approved_value = r.confirmed_value)
  GROUP BY p.tenant_id, p.account, p.target) restart
WHERE (l.kind, l.tenant_id, l.account, l.target) = ('price', restart.tenant_id, restart.account, restart.target);

UPDATE delivery.ledger l
SET shown_regular = (
    SELECT confirmed_detail || jsonb_build_object('priceMinor', p.price_minor, 'basisMinor', p.price_minor, 'crossedOutMinor', NULL, 'promotion', NULL)
    FROM (
      (SELECT price_minor, 1 AS choice FROM delivery.past_prices p
       WHERE (p.tenant_id, p.account, p.target) = (l.tenant_id, l.account, l.target) ORDER BY p.at DESC LIMIT 1)
      UNION ALL
      SELECT (confirmed_detail ->> 'crossedOutMinor')::bigint, 2) p
    WHERE p.price_minor > l.confirmed_value ORDER BY choice LIMIT 1)
  || jsonb_build_object('hold', NULL, 'afterPromotion', confirmed_detail -> 'promotion')
WHERE kind = 'price' AND confirmed_detail ->> 'promotion' IS NOT NULL;
UPDATE delivery.ledger SET fallback = coalesce(delivery.regular_price(confirmed_detail), shown_regular)
  || jsonb_build_object('hold', NULL, 'afterPromotion', confirmed_detail -> 'promotion')
WHERE kind = 'price' AND confirmed_detail ->> 'promotion' IS NOT NULL;

CREATE TRIGGER remember_price BEFORE UPDATE OF sent_detail, confirmed_detail ON delivery.ledger FOR EACH ROW
  WHEN (NEW.kind = 'price' AND (OLD.mode, OLD.sent_detail, OLD.confirmed_detail, OLD.confirmed_version, OLD.resend_after)
    IS DISTINCT FROM (NEW.mode, NEW.sent_detail, NEW.confirmed_detail, NEW.confirmed_version, NEW.resend_after))
  EXECUTE FUNCTION delivery.remember_price();

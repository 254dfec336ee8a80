-- Up Migration

ALTER TABLE api.webhooks DROP CONSTRAINT events_are_known,
  ADD CONSTRAINT events_are_known CHECK (events <@ '{orders,oversells,requests,holds,digest}');

-- The message commits with the request's end. The lock keeps a webhook that is being deleted from failing that.
CREATE FUNCTION api.announce_request() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
  INSERT INTO api.webhook_messages (tenant_id, webhook_id, body)
  SELECT w.tenant_id, w.id, json_build_object(
    'type', 'request.' || NEW.state, 'timestamp', to_char(NEW.ended_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
    'data', json_build_object('tenant', NEW.tenant_id, 'id', NEW.id, 'account', NEW.account, 'orderId', NEW.order_id,
      'action', NEW.action, 'terms', NEW.terms, 'state', NEW.state, 'code', NEW.code, 'message', NEW.message,
      'handOverIds', NEW.hand_over_ids, 'requestedBy', NEW.requested_by))
  FROM api.webhooks w WHERE w.tenant_id = NEW.tenant_id AND 'requests' = ANY(w.events) FOR KEY SHARE;
  RETURN NULL;
END $$;
CREATE TRIGGER announce AFTER INSERT OR UPDATE OF state ON catalog.order_requests FOR EACH ROW
  WHEN (NEW.state <> 'pending') EXECUTE FUNCTION api.announce_request();

import { waitFor } from "../stack";
import { api, request } from "./api";

/** A shop's source. Each change waits for the run that follows it, and gives the source's status. */
export function sourceOf(shop, id, settings) {
  const path = `/tenants/${shop.id}/sources/${id}`;
  const read = async (columns) =>
    (await shop.sql(`SELECT ${columns} FROM api.source_statuses WHERE (tenant_id, id) = ($1, $2)`, id))[0];
  async function ran() {
    const isIdle = "paused OR (leased_until IS NULL AND due_at > now()) AS idle";
    await waitFor(async () => expect(await read(isIdle)).toEqual({ idle: true }));
    return api("GET", path);
  }
  return {
    path,
    ran,
    put: (more = {}, options?) => request("PUT", path, { ...settings, ...more }, options),
    save: (more = {}) => api("PUT", path, { ...settings, ...more }).then(ran),
    run: () => api("POST", `${path}/run`).then(ran),
    imports: async () => (await api("GET", `/tenants/${shop.id}/imports?source=${id}`)).items,
  };
}

export const sourceInbox = async (shop) =>
  (
    await shop.sql(
      "SELECT cause FROM api.inbox WHERE tenant_id = $1 AND cause ~ '^(source|import|wild)-' ORDER BY 1",
    )
  ).map(({ cause }) => cause);

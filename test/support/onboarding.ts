import { waitFor } from "../stack";
import { api } from "./api";
import { FAST } from "./shop";

/** The routes of a channel's account. */
export function routesOf(shop, channel) {
  const path = `/tenants/${shop.id}/accounts/${channel.name}`;
  const call = (method, rest, body?) => api(method, path + rest, body);
  const shows = (rest, fields) =>
    waitFor(async () => expect(await call("GET", rest)).toMatchObject(fields), undefined, 200);
  const { marketplace, credentials } = channel;
  return {
    path,
    call,
    shows,
    connect: () =>
      call("PUT", "/credentials", { marketplace, credentials, sandbox: true, sandboxSpeed: FAST }),
    map: (location) => call("PUT", "/warehouse-mappings", { items: [{ warehouse: "main", location }] }),
  };
}

export const inbox = (shop, cause) =>
  shop.sql("SELECT ref FROM api.inbox WHERE tenant_id = $1 AND cause = $2 ORDER BY ref", cause);

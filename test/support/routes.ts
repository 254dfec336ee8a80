import { randomUUID } from "node:crypto";

import { routes } from "../../services/api/src/routes";
import { api, request } from "./api";

export const keyFor = async (shop, scope = "tenant") =>
  (await api("POST", "/keys", { name: scope, scope, tenant: shop.id })).secret;

/** Without a shop it is an operator's. */
export async function narrowedKey(permissions, shop?) {
  const scope = shop ? "tenant" : "operator";
  return (await api("POST", "/keys", { name: randomUUID(), scope, tenant: shop?.id, permissions })).secret;
}

export const guarded = routes.filter(({ definition }) => definition.needs !== "public");
const call = ({ name }, tenant, key, query = "") => {
  const [method, path] = name.split(" ");
  return request(method, path.replace(":tenant", tenant).replaceAll(/:\w+/g, "x") + query, undefined, {
    key,
  });
};
export const statuses = async (some, ...args) => {
  const replies = [];
  for (const route of some) replies.push(`${route.name} ${(await call(route, ...args)).status}`);
  return replies;
};
export const all = (some, status) => some.map(({ name }) => `${name} ${status}`);

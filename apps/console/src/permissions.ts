// What the console offers to whom. It only spares a person refusals: the API decides. Pure.

import type { Reply } from "@shelfsync/client";

type Caller = Pick<Reply<"GET /me">, "scope" | "permissions">;
type Permission = Caller["permissions"][number];

/** As the route declares it. */
export type Needs =
  | Permission
  | {
      readonly operator?: true;
      readonly all?: readonly Permission[];
      readonly oneOf?: readonly Permission[];
    };

/** For the pages that any key may read, but that are of no use to someone who only packs and counts. */
export const OVERSEEING: Needs = { oneOf: ["prices", "content", "settings", "approve"] };

/** For whatever decides which product an offer sells. */
export const WHOLE_PRODUCTS: Needs = { all: ["stock", "prices", "content"] };

/** For a form in which each field needs one of these. */
export const SOME_RULE: Needs = { oneOf: ["prices", "settings"] };

export function meets({ scope, permissions }: Caller, needs: Needs): boolean {
  if (typeof needs === "string") return permissions.includes(needs);
  const { operator, all = [], oneOf } = needs;
  const has = (permission: Permission): boolean => permissions.includes(permission);
  return (!operator || scope === "operator") && all.every(has) && (oneOf?.some(has) ?? true);
}

import { type Call, ok, type Reply, withHeaders } from "../core/call";
import type { Admission } from "../core/simulator";
import { iso, MINUTE_MS, SECOND_MS } from "../core/time";
import type { OzonAccount, Role } from "./settings";
import { failure, type Operation, type Operations, throttled } from "./wire";

export const INVALID_KEY = "Invalid Api-Key, please check the key and try again";

const ACCOUNT_RATE = { count: 50, perMs: SECOND_MS };
const STOCK_WRITE_RATE = { count: 80, perMs: MINUTE_MS };
const OBSOLETE_PATHS = new Set([
  "/v1/warehouse/list",
  "/v1/product/info/stocks-by-warehouse/fbs",
  "/v3/posting/fbs/list",
  "/v3/posting/fbs/unfulfilled/list",
]);

const permits = (role: Role, operation: Operation): boolean =>
  role === "Admin" || (operation.role ?? role) === role;

function methodsOf({ behaviour }: OzonAccount, role: Role, operations: Operations): string[] {
  const paths = Object.entries(operations).flatMap(([path, operation]) =>
    permits(role, operation) ? [path] : [],
  );
  if (behaviour.roleMethods === "paths") return paths;
  return [...new Set(paths.map((path) => path.split("/", 3).join("/")))];
}

export const roleOperations = (account: OzonAccount, others: Operations): Operations => ({
  "/v1/roles": {
    run: () => ({
      expires_at: iso(account.row.credentials.expiresMs ?? 0),
      roles: account.behaviour.roles.map((name) => ({ name, methods: methodsOf(account, name, others) })),
    }),
  },
});

function refuseKey({ row, behaviour, hasExpired }: OzonAccount, call: Call): Reply | undefined {
  if (call.headers["api-key"] !== row.credentials.values.apiKey)
    return failure(behaviour.invalidKeyStatus, INVALID_KEY);
  if (row.revoked || hasExpired) {
    return failure(403, "Api-key is deactivated, use another one or generate a new one");
  }
  return behaviour.offerSigned ? undefined : failure(403, "Offer not signed");
}

export function admit(account: OzonAccount, operations: Operations, call: Call): Admission {
  const refusal = refuseKey(account, call);
  if (refusal) return { refusal };
  if (OBSOLETE_PATHS.has(call.path)) return { refusal: failure(400, "obsolete method cannot be used") };
  const operation = operations[call.path];
  if (!operation || call.method !== (operation.method ?? "POST"))
    return { refusal: failure(404, "method is not allowed") };
  if (operation.role && !account.behaviour.roles.some((role) => permits(role, operation))) {
    return { refusal: failure(403, "Api-Key is missing a required role for a method") };
  }

  let allowance = account.limits.takeFromWindow("account", ACCOUNT_RATE);
  if (allowance.waitMs === 0 && call.path === "/v2/products/stocks") {
    allowance = account.limits.takeFromWindow("stock-writes", STOCK_WRITE_RATE);
  }
  if (allowance.waitMs > 0) return { refusal: throttled(allowance.waitMs) };
  const headers = { "Ratelimit-Remaining": String(allowance.remaining) };
  return {
    answer: (admitted) =>
      withHeaders(
        ok(operation.run(admitted)),
        operation.fileType ? { "content-type": operation.fileType } : {},
      ),
    finish: (reply) => (reply.status === 429 ? reply : withHeaders(reply, headers)),
  };
}

// Faults that lie in wait for a write to an order.
import type { Account, Marketplace } from "../checker/evidence.ts";
import type { Asking, WriteFault } from "../plan/story.ts";
import type { Round } from "./round.ts";
import { IN_THE_SANDBOX, RETRY_AFTER_SECONDS } from "./vendor-faults.ts";

/** Just inside the shortest time for which a client expects a lost write: two minutes, at fifty times the speed of life. */
const LATE_MS = 2000;

type Aim = "ship" | "part" | "cancel" | "hand-over";

const ROUTES: Partial<Record<Marketplace, Partial<Record<Aim, [method: string, path: string]>>>> = {
  ozon: {
    ship: ["POST", "/posting/fbs/ship"],
    part: ["POST", "/posting/fbs/ship/package"],
    cancel: ["POST", "/v2/posting/fbs/cancel"],
    "hand-over": ["POST", "/carriage/approve"],
  },
  wildberries: {
    ship: ["PATCH", "/api/marketplace/v3/supplies/"],
    cancel: ["PATCH", "/cancel"],
    "hand-over": ["PATCH", "/deliver"],
  },
  "yandex-market": {
    ship: ["PUT", "/status"],
    cancel: ["PUT", "/status"],
    "hand-over": ["POST", "/confirm"],
  },
  bol: {
    ship: ["POST", "/retailer/shipments"],
    part: ["POST", "/retailer/shipments"],
    cancel: ["PUT", "/orders/cancellation"],
  },
  amazon: {
    ship: ["POST", "/shipmentConfirmation"],
    part: ["POST", "/shipmentConfirmation"],
    cancel: ["POST", "/2021-06-30/feeds"],
  },
};

const FAULTS: Record<WriteFault, object> = {
  "5xx": { kind: "status", status: 500 },
  hang: { kind: "hang" },
  ignore: { kind: "ignore" },
  "429": IN_THE_SANDBOX["429"].fault,
  "late-write": IN_THE_SANDBOX["late-write"].fault,
  "lost-reply": { kind: "late-apply", connection: "drop", delayMs: LATE_MS },
  garbage: { kind: "garbage" },
};

export async function layAmbush(
  { rig, journal, ambushes }: Round,
  { name, marketplace }: Account,
  { action, part }: Asking,
  kind: WriteFault,
): Promise<void> {
  const aim = action === "answer-cancellation" ? "cancel" : action;
  const [method, path] = ROUTES[marketplace]?.[part ? "part" : aim] ?? [];
  if (path === undefined) return;
  if (kind === "429") journal.throttles.push({ account: name, retryAfterMs: RETRY_AFTER_SECONDS * 1000 });
  const fault = { account: name, method, path, ...FAULTS[kind], count: 1 };
  const { id } = await rig.sandbox<{ id: number }>("POST", "faults", fault);
  ambushes.set(id, `${kind} ${marketplace} ${aim}`);
}

/** Takes away those that no call has met. The others run their course, as removing one would apply its write at once. */
export async function endAmbushes({ rig, ambushes, injected }: Round): Promise<void> {
  for (const { id, hits } of await rig.sandbox<{ id: number; hits: number }[]>("GET", "faults")) {
    const name = ambushes.get(id);
    if (name === undefined) continue;
    if (hits > 0) injected.push(name);
    else await rig.sandbox("DELETE", `faults?id=${id}`);
  }
}

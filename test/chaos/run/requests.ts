// What the API shows a seller of its requests.
import type { StoredRequest } from "../checker/evidence.ts";
import type { Round } from "./round.ts";

type Listed = Omit<StoredRequest, "requestedMs" | "endedMs"> & {
  terms: { trackingNumber: string; lines?: [{ quantity: number }] };
  requestedAt: string;
  endedAt: string | null;
};

async function list<Item>({ rig }: Round, path: string, query: Record<string, string>): Promise<Item[]> {
  const url = `${path}?${new URLSearchParams(query).toString()}`;
  const { items, next } = await rig.api<{ items: Item[]; next?: string | null }>("GET", url);
  if (next) throw new Error(`${url} does not fit on one page.`);
  return items;
}

export async function readRequests(round: Round): Promise<StoredRequest[]> {
  const lists = round.cast.troubled.map(({ tenant }) =>
    list<Listed>(round, `/tenants/${tenant}/order-requests`, { limit: "1000" }),
  );
  return (await Promise.all(lists))
    .flat()
    .map(({ id, account, orderId, action, state, code, terms, requestedAt, endedAt }) => ({
      ...{ id, account, orderId, action, state, code },
      part: terms.lines && { parcel: terms.trackingNumber, units: terms.lines[0].quantity },
      requestedMs: Date.parse(requestedAt),
      endedMs: endedAt === null ? Infinity : Date.parse(endedAt),
    }));
}

/** As a person finds them, by opening each group. */
export async function readRefusalsInInbox(round: Round): Promise<number[]> {
  const cause = "request-refused";
  const ids: number[] = [];
  for (const { tenant } of round.cast.troubled) {
    for (const { account, code } of await list<{ account: string; code: string }>(round, "/inbox", {
      tenant,
      cause,
    })) {
      const items = await list<{ ref: string }>(round, `/tenants/${tenant}/inbox`, { account, cause, code });
      ids.push(...items.map(({ ref }) => Number(ref)));
    }
  }
  return ids;
}

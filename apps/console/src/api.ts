import {
  allPages,
  ApiError,
  createClient,
  type Body,
  type Client,
  type Input,
  type Item,
  type Reply,
  type RouteName,
} from "@shelfsync/client";
import { useMutation, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { createContext, use, useRef, useState } from "react";

import { headed } from "./format";
import { t } from "./language/text";
import { meets, type Needs } from "./permissions";
import { cache, currentProof, forgetKey, readVisit, session } from "./session";

export const PAGE_SIZE = 50;
/** For what moves while one watches. */
export const LIVE_MS = 3000;
const REFRESH_MS = 20_000;

export type { Body, Item, Reply } from "@shelfsync/client";
export type Explanation = Reply<"GET /tenants/:tenant/explain">;
export type Seller = Reply<"GET /tenants/:tenant">;
export type Account = Item<"GET /tenants/:tenant/accounts">;

export const call: Client = async (name, input, options) => {
  const { key } = session.get();
  try {
    return await createClient({ url: "", ...currentProof() })(name, input, options);
  } catch (error) {
    const status = error instanceof ApiError && key === session.get().key && error.status;
    if (key !== null && status === 401) forgetKey(t("The key is not valid, or was revoked."));
    // The session has ended, or a role has changed.
    if (key === null && (status === 401 || status === 403)) void readVisit();
    if (key === null && status === 403) void cache.invalidateQueries({ queryKey: ["GET /me"] });
    if (error instanceof ApiError) error.message = headed(error.problem.code, error.message);
    throw error;
  }
};

export function useApi<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
  refreshMs: number | false | ((latest: Reply<Name> | undefined) => number | false) = REFRESH_MS,
): UseQueryResult<Reply<Name>> {
  return useQuery({
    queryKey: [name, input],
    queryFn: () => call(name, input),
    refetchInterval: ({ state }) => (typeof refreshMs === "function" ? refreshMs(state.data) : refreshMs),
  });
}

export interface Paging {
  readonly number: number;
  readonly previous?: () => void;
  readonly next?: () => void;
}

export interface Paged<Row> {
  readonly query: UseQueryResult<{ items: Row[] }>;
  /** Absent if the API gives the whole list at once. */
  readonly paging?: Paging;
}

/** One page of a list at a time. Another input starts again at the first. */
export function usePaged<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
  refreshMs?: number,
): Paged<Item<Name>> {
  const list = JSON.stringify([name, input]);
  const [visited, setVisited] = useState({ list, cursors: [] as string[] });
  const cursors = visited.list === list ? visited.cursors : [];
  const filters = (input as { query?: object }).query;
  const query = useApi(
    name,
    { ...input, query: { limit: PAGE_SIZE, ...filters, cursor: cursors.at(-1) } },
    refreshMs,
  ) as UseQueryResult<{ items: Item<Name>[]; next: string | null }>;
  const next = query.data?.next;
  return {
    query,
    paging: {
      number: cursors.length + 1,
      previous: cursors.length > 0 ? () => setVisited({ list, cursors: cursors.slice(0, -1) }) : undefined,
      next: next ? () => setVisited({ list, cursors: [...cursors, next] }) : undefined,
    },
  };
}

export const useSellers = (): UseQueryResult<Seller[]> =>
  useQuery({
    queryKey: ["sellers"],
    queryFn: () => allPages((cursor) => call("GET /tenants", { query: { cursor, limit: 1000 } })),
  });

export const useAccounts = (tenant: string, refreshMs?: number): UseQueryResult<{ items: Account[] }> =>
  useApi("GET /tenants/:tenant/accounts", { params: { tenant }, query: { limit: 1000 } }, refreshMs);

export const useWarehouses = (tenant: string): UseQueryResult<Reply<"GET /tenants/:tenant/warehouses">> =>
  useApi("GET /tenants/:tenant/warehouses", { params: { tenant }, query: { limit: 1000 } }, false);

/**
 * One at a time: `start` does nothing while a change is under way. Whatever is on the page is read again
 * afterwards, as even a failed change may have done part of its work.
 */
export function useChange<Given = void>(
  change: (input: Given) => Promise<unknown>,
): { start: (input: Given) => void; isPending: boolean; error: Error | null } {
  // `isPending` shows only with the next render, which the second half of a double click can beat.
  const isUnderWay = useRef(false);
  const { mutate, isPending, error } = useMutation({
    mutationFn: change,
    onSettled() {
      isUnderWay.current = false;
      void cache.invalidateQueries();
    },
  });
  function start(input: Given): void {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    mutate(input);
  }
  return { start, isPending, error };
}

type Verdicts = Reply<"PATCH /tenants/:tenant/stock">["verdicts"];
type BulkRoute = {
  [Name in RouteName]: Reply<Name> extends { verdicts: Verdicts } ? Name : never;
}[RouteName];

/** A bulk write answers 200 even if it refused an item. This throws in that case. */
export async function writeAll<Name extends BulkRoute>(
  name: Name,
  params: { tenant: string; account?: string },
  items: Body<Name>["items"],
): Promise<Verdicts> {
  const { verdicts } = await call<BulkRoute>(name, { params, body: { items } } as never);
  const refused = verdicts.filter(({ status }) => status === "rejected");
  if (refused.length === 0) return verdicts;
  const causes = [...new Set(refused.map(({ code, detail }) => headed(code, detail ?? "")))]
    .slice(0, 3)
    .join(" ");
  throw new Error(
    verdicts.length === 1
      ? causes
      : t("{refused} of {total} were refused. {causes}", {
          refused: refused.length,
          total: verdicts.length,
          causes,
        }),
  );
}

export const Me = createContext<Reply<"GET /me">>({
  name: "",
  scope: "read-only",
  tenant: null,
  permissions: [],
});

interface Rights {
  readonly isOperator: boolean;
  /** Enough to read. */
  readonly has: (needs: Needs) => boolean;
  /** Enough to change something, which a read-only key never has. */
  readonly may: (needs: Needs) => boolean;
}

export function useMe(): Reply<"GET /me"> & Rights {
  const me = use(Me);
  const has = (needs: Needs): boolean => meets(me, needs);
  return {
    ...me,
    isOperator: me.scope === "operator",
    has,
    may: (needs) => me.scope !== "read-only" && has(needs),
  };
}

export function saveFile(name: string, content: Blob): string {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
  return t("Downloaded {name}.", { name });
}

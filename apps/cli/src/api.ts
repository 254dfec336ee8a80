import {
  allPages,
  createClient,
  type Client,
  type Input,
  type Item,
  type RouteName,
} from "@shelfsync/client";
import { httpUrl, InputError, readSettings } from "@shelfsync/runtime";
import { z } from "zod";

import { stackEnvironment } from "./environment";
import { LATEST } from "./options";

/** The API that SHELFSYNC_API_URL names, and else the running local stack's. */
export async function apiSettings(): Promise<{ url: string; key: string }> {
  const env = process.env.SHELFSYNC_API_URL ? process.env : await stackEnvironment();
  if (!env)
    throw new InputError(
      "No local stack is running. Start one with `shelfsync up`, or set SHELFSYNC_API_URL and SHELFSYNC_API_KEY.",
    );
  const settings = readSettings(
    {
      /** The API that the CLI calls. Without it, the CLI calls the running local stack's. */
      SHELFSYNC_API_URL: httpUrl,
      /** The key with which the CLI calls SHELFSYNC_API_URL. */
      SHELFSYNC_API_KEY: z.string(),
    },
    env,
  );
  return { url: settings.SHELFSYNC_API_URL, key: settings.SHELFSYNC_API_KEY };
}

export const api: Client = async (name, input, options) =>
  createClient(await apiSettings())(name, input, options);

type Page<Name extends RouteName> = { items: Item<Name>[]; next: string | null };

const queryOf = (input: object): { from?: string } => (input as { query?: object }).query ?? {};

const readPage = <Name extends RouteName>(
  name: Name,
  input: Input<Name>,
  page: object,
): Promise<Page<Name>> =>
  api(name, { ...input, query: { ...queryOf(input), ...page } }) as Promise<Page<Name>>;

/** Every item of a paged list. */
export const listAll = <Name extends RouteName>(name: Name, input: Input<Name>): Promise<Item<Name>[]> =>
  allPages((cursor) => readPage(name, input, { limit: 1000, cursor }));

/** Every item since the query's `from`, or only the latest if it has none. */
export async function listPeriod<Name extends RouteName>(
  name: Name,
  input: Input<Name>,
): Promise<Item<Name>[]> {
  if (queryOf(input).from !== undefined) return listAll(name, input);
  return (await readPage(name, input, { limit: LATEST })).items;
}

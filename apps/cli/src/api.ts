import {
  allPages,
  createClient,
  type Client,
  type Input,
  type Reply,
  type RouteName,
} from "@shelfsync/client";
import { httpUrl, InputError, readSettings } from "@shelfsync/runtime";
import type { Command } from "commander";
import { z } from "zod";

import { stackEnvironment } from "./stack/commands";

export type { Reply };

export interface TenantOptions {
  readonly tenant: string;
  readonly json?: boolean;
}

/** The API that SHELFSYNC_API_URL names, and else the running local stack's. */
export const api: Client = async (name, input) => {
  const env = process.env.SHELFSYNC_API_URL ? process.env : await stackEnvironment();
  if (!env)
    throw new InputError(
      "No local stack is running. Start one with `shelfsync up`, or set SHELFSYNC_API_URL and SHELFSYNC_API_KEY.",
    );
  const settings = readSettings({ SHELFSYNC_API_URL: httpUrl, SHELFSYNC_API_KEY: z.string() }, env);
  return createClient({ url: settings.SHELFSYNC_API_URL, key: settings.SHELFSYNC_API_KEY })(name, input);
};

type Paged = {
  [Name in RouteName]: Reply<Name> extends { items: unknown[]; next: string | null } ? Name : never;
}[RouteName];

/** Every item of a paged list. */
export function listAll<Name extends Paged>(name: Name, input: Input<Name>): Promise<Reply<Name>["items"]> {
  const { query } = input as { query?: object };
  return allPages<unknown>((cursor) =>
    api(name, { ...input, query: { ...query, limit: 1000, cursor } }),
  ) as Promise<Reply<Name>["items"]>;
}

export function withJson(command: Command): Command {
  return command.option("--json", "print JSON");
}

export function forTenant(command: Command): Command {
  return withJson(command.requiredOption("--tenant <id>", "the seller"));
}

import type { Caller, Context } from "@shelfsync/context";
import { camelCase } from "es-toolkit";
import type { RouteOptions } from "fastify";
import { z } from "zod";

import { describeNeeds, type Needs } from "./needs";

type ParamNames<Path> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? Name | ParamNames<Tail>
    : Rest
  : never;

/** What a handler gets. Changes made through its `database` carry the caller's name in the history. */
interface Call<Name, Query, Body> extends Context {
  readonly caller: Caller;
  readonly params: Readonly<Record<ParamNames<Name>, string>>;
  readonly query: Query;
  readonly body: Body;
  /** Heard only on a long route, by a caller that asks. */
  readonly onProgress: (done: number, total: number) => void;
}

/** A reply that is not JSON. */
export class Download {
  constructor(
    readonly content: string | Buffer | NodeJS.ReadableStream,
    /** Offers it as a file of this name, which must be ours and not a user's. */
    readonly fileName?: string,
  ) {}
}

export interface Definition<Name, Query extends z.ZodType, Body extends z.ZodType, Reply extends z.ZodType> {
  readonly summary: string;
  /** A key that is bound to a tenant reaches no other's `:tenant`. A route without that parameter must keep to `caller.tenantId` itself. */
  readonly needs: Needs;
  readonly query?: Query;
  readonly body?: Body;
  /** The body is a file of at most this size, and the handler gets a Buffer. */
  readonly uploadBytes?: number;
  /** Fields that this does not name are dropped from what the handler gives. It must not transform. */
  readonly reply: Reply;
  /** The content type of a Download. */
  readonly produces?: string;
  /** Its handler's signal aborts when the caller hangs up, and it can report progress. See long-calls.ts. */
  readonly isLong?: true;
  handle(call: Call<Name, z.output<Query>, z.output<Body>>): Promise<Frozen<z.output<Reply>>>;
}

type Frozen<T> = unknown extends T
  ? unknown
  : T extends Date | Download
    ? T
    : { readonly [Key in keyof T]: Frozen<T[Key]> };

export interface Route {
  readonly name: string;
  readonly definition: Definition<string, z.ZodType, z.ZodType, z.ZodType>;
}

/** `name` is the method and the path under /v1. */
export function route<
  Name extends `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`,
  Reply extends z.ZodType,
  Query extends z.ZodType = z.ZodNever,
  Body extends z.ZodType = z.ZodNever,
>(name: Name, definition: Definition<Name, Query, Body, Reply>): Route {
  return { name, definition };
}

/** For a route that takes no query or no body. An ignored `dryRun=true` would do what its sender ruled out. */
export const NO_FIELDS = z.strictObject({});

const LONG_CALL =
  "Closing the connection cancels it. With `Accept: application/x-ndjson` the reply is lines of JSON: any number with `progress` (`done` and `total`), and then one with the `reply` or the `problem`.";

const BYTES = z.custom().meta({ type: "string", format: "binary" });

/** The route in Fastify's terms, for the server and for the OpenAPI document. */
export function routeOptions({ name, definition }: Route): Omit<RouteOptions, "handler"> {
  const { summary, needs, query = NO_FIELDS, body, uploadBytes, reply, produces, isLong } = definition;
  const [method = "", path = ""] = name.split(" ");
  return {
    method,
    url: `/v1${path}`,
    bodyLimit: uploadBytes,
    schema: {
      summary,
      operationId: camelCase(name.toLowerCase()),
      querystring: query,
      ...(body && { body }),
      ...(uploadBytes && { body: BYTES, consumes: ["application/octet-stream"] }),
      response: { 200: reply },
      ...(produces && { response: { 200: BYTES }, produces: [produces] }),
      description: describeNeeds(needs) + (isLong && !produces ? ` ${LONG_CALL}` : ""),
      ...{ "x-needs": needs },
      ...(needs === "public" && { security: [] }),
    },
  };
}

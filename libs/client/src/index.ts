// A client of the HTTP API for the CLI and the console: `call("GET /tenants/:tenant", { params: { tenant } })`.
// Its types are generated from the API's OpenAPI document by ../generate.js.

import type { Input, Problem, Reply, RouteName } from "./types";

export type * from "./types";

/** In a browser, a person's session can take a key's place. It acts for one seller, or with `*` for the fleet. */
export type Proof = { readonly key: string } | { readonly actingFor: string };

export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    /** 0 if no reply came. */
    readonly status: number,
    readonly problem: Omit<Problem, "status" | "title">,
  ) {
    super(problem.detail);
  }
}

export interface CallOptions {
  /** Cancels the call, and a long one's work. */
  readonly signal?: AbortSignal;
  /** For a long call, such as a plan. Both count products, and are 0 until those are known. */
  readonly onProgress?: (done: number, total: number) => void;
}

export type Client = <Name extends RouteName>(
  name: Name,
  input: Input<Name>,
  options?: CallOptions,
) => Promise<Reply<Name>>;

const NDJSON = "application/x-ndjson";

interface AnyInput {
  readonly params?: Readonly<Record<string, string>>;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** A Blob goes as it is, and anything else as JSON. */
  readonly body?: unknown;
}

interface ProgressLine {
  readonly progress?: { readonly done: number; readonly total: number };
  readonly problem?: Problem;
  readonly reply?: unknown;
}

/** `url` is without /v1, and empty for the page's own origin. */
export function createClient({ url, ...proof }: Proof & { readonly url: string }): Client {
  return async (name, input, { signal, onProgress } = {}) => {
    const { params = {}, query = {}, body } = input as AnyInput;
    const [method, template = ""] = name.split(" ");
    const path = template.replaceAll(/:(\w+)/g, (_, param: string) =>
      encodeURIComponent(params[param] ?? ""),
    );
    const search = new URLSearchParams(
      Object.entries(query).flatMap(([field, value]): [string, string][] =>
        value === undefined ? [] : [[field, String(value)]],
      ),
    );
    const isFile = body instanceof Blob;
    const reply = await fetch(`${url}/v1${path}${search.size > 0 ? `?${search.toString()}` : ""}`, {
      method,
      signal,
      headers: {
        ...("key" in proof
          ? { authorization: `Bearer ${proof.key}` }
          : { "shelfsync-acting-for": proof.actingFor }),
        ...(onProgress && { accept: NDJSON }),
        ...(body !== undefined && {
          "content-type": isFile ? "application/octet-stream" : "application/json",
        }),
      },
      body: isFile || body === undefined ? body : JSON.stringify(body),
    }).catch(() => {
      signal?.throwIfAborted();
      throw new ApiError(0, {
        code: "unreachable",
        detail: `The API${url && ` at ${url}`} does not answer.`,
      });
    });
    if (reply.body && reply.headers.get("content-type") === NDJSON)
      return (await readProgress(reply.body, { signal, onProgress })) as never;
    const isJson = reply.headers.get("content-type")?.includes("json");
    if (reply.ok) return (isJson ? await reply.json() : await reply.blob()) as never;
    throw new ApiError(
      reply.status,
      isJson
        ? ((await reply.json()) as Problem)
        : { code: "no-problem-details", detail: `The API answered ${reply.status}.` },
    );
  };
}

async function readProgress(body: ReadableStream, { signal, onProgress }: CallOptions): Promise<unknown> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ;) {
    const chunk = await reader.read().catch(() => signal?.throwIfAborted());
    if (!chunk || chunk.done)
      throw new ApiError(0, { code: "unreachable", detail: "The API's reply broke off." });
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) {
      const { progress, problem, reply } = JSON.parse(line) as ProgressLine;
      if (problem) throw new ApiError(problem.status, problem);
      if (!progress) return reply;
      onProgress?.(progress.done, progress.total);
    }
  }
}

/** Every item of a paged list. */
export async function allPages<Item>(
  read: (cursor: string | undefined) => Promise<{ items: Item[]; next: string | null }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
  return items;
}

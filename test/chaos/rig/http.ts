export interface Reply {
  readonly status: number;
  readonly text: string;
}

export async function request(
  method: string,
  url: string,
  { body, key, timeoutMs = 30_000 }: { body?: unknown; key?: string; timeoutMs?: number } = {},
): Promise<Reply> {
  const reply = await fetch(url, {
    method,
    headers: {
      ...(key !== undefined && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
    },
    body: body === undefined ? undefined : JSON.stringify(body),
    signal: AbortSignal.timeout(timeoutMs),
  });
  return { status: reply.status, text: await reply.text() };
}

export function bodyOf<Body>(what: string, { status, text }: Reply): Body {
  if (status >= 300) throw new Error(`${what}: ${status} ${text}`);
  return (text === "" ? undefined : JSON.parse(text)) as Body;
}

const LOOPBACK = new Set(["127.0.0.1", "localhost", "[::1]"]);

export const isLoopback = (url: string): boolean => LOOPBACK.has(URL.parse(url)?.hostname ?? "");

/** Posts a notification, to this machine only. Gives nothing if there is no answer in time. */
export async function push(
  url: string,
  json: string,
  timeoutMs: number,
  headers: Record<string, string> = {},
): Promise<{ status: number; text: string } | undefined> {
  if (!isLoopback(url)) return undefined;
  try {
    const reply = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: json,
      redirect: "manual",
      signal: AbortSignal.timeout(timeoutMs),
    });
    return { status: reply.status, text: await reply.text() };
  } catch {
    return undefined;
  }
}

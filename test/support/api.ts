import { stackAddresses } from "../stack";

/** Calls a route under /v1, with the operator's key unless another is given. A Buffer goes as a file. */
export async function request(method, path, body?, { key = stackAddresses().apiKey, headers = {} } = {}) {
  const isJson = body !== undefined && !Buffer.isBuffer(body);
  const reply = await fetch(`${stackAddresses().apiUrl}/v1${path}`, {
    method,
    redirect: "manual",
    headers: {
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { "content-type": isJson ? "application/json" : "application/octet-stream" }),
      ...headers,
    },
    body: isJson ? JSON.stringify(body) : body,
  });
  const text = await reply.text();
  const isJsonReply = reply.headers.get("content-type")?.includes("json");
  return { status: reply.status, headers: reply.headers, text, body: isJsonReply ? JSON.parse(text) : text };
}

/** The same for a call that must work, giving its reply. */
export async function api(method, path, body?, options?) {
  const reply = await request(method, path, body, options);
  if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
  return reply.body;
}

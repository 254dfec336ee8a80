import { once } from "node:events";
import { createServer } from "node:http";

import { createTransport } from "./transport";

const request = {
  method: "PUT",
  host: "vendor.test",
  path: "/stock",
  headers: { key: 'se"cret' },
  body: {},
  limits: [],
};

async function serving(handler, timeoutMs = 10_000) {
  const seen = [];
  const server = createServer((incoming, response) => {
    seen.push(incoming.url);
    handler(incoming, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  closers.push(() => server.close().closeAllConnections());
  const sandboxUrl = `http://127.0.0.1:${server.address().port}`;
  return { seen, send: createTransport({ sandboxUrl, secrets: () => [request.headers.key], timeoutMs }) };
}

const closers = [];
afterAll(() => closers.forEach((close) => close()));

test("G11: a write whose permission ran out never leaves", async () => {
  const { seen, send } = await serving((_, response) => response.end());
  await expect(send(request, () => false)).rejects.toMatchObject({ kind: "not-sent" });
  await send({ ...request, path: "/later" });
  expect(seen).toEqual(["/vendor.test/later"]);
});

test("G3: a dropped connection is an unknown outcome, and is not repeated", async () => {
  const { seen, send } = await serving((incoming) => incoming.socket.destroy());
  await expect(send(request)).rejects.toMatchObject({ kind: "unknown" });
  expect(seen).toHaveLength(1);
});

test("a reply that never ends times out", async () => {
  const { send } = await serving((_, response) => response.write("{"), 100);
  await expect(send(request)).rejects.toMatchObject({ code: "timeout" });
});

test("G12: an echoed secret is blanked out however it is spelt", async () => {
  const { send } = await serving(({ headers: { key } }, response) =>
    response.end(`${key} ${JSON.stringify(key)} ${encodeURIComponent(key)}`),
  );
  expect((await send(request)).text).toBe('[secret] "[secret]" [secret]');
});

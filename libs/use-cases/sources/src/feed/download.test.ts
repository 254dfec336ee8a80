import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";

import { download, publicPlace, sandboxPlace } from "./download";

const FILE = "sku,price\nOVEN,1299\n";
const limits = { maxBytes: 1e6, timeoutMs: 20_000, signal: new AbortController().signal };
const policy = {
  allowedNetworks: ["127.0.0.1/32"],
  resolve: async (host) => [host === "private.invalid" ? "127.0.0.2" : "127.0.0.1"],
};

let [answer, seen] = [undefined, []];
const server = createServer((request, response) => {
  seen.push(request.headers);
  answer(response, request);
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close().closeAllConnections());

const at = (host, path = "/") => `http://${host}:${server.address().port}${path}`;
function get(how, { url = at("shop.invalid", "/?token=hush"), known, ...more } = {}) {
  [answer, seen] = [how, []];
  return download(publicPlace(new URL(url), policy), { ...limits, ...more }, known);
}
const redirect = (response, location) => response.writeHead(307, { location }).end("Moved");

test("a login follows redirects within its origin, and no further", async () => {
  const hops = { "/": "/next", "/next": at("other.invalid", "/file") };
  const copy = await get(
    (response, { url }) => (hops[url] ? redirect(response, hops[url]) : response.end(gzipSync(FILE))),
    { url: at("me:p%40ss@shop.invalid") },
  );
  expect(String(copy.bytes)).toBe(FILE);
  const login = `Basic ${btoa("me:p@ss")}`;
  expect(seen.map(({ authorization }) => authorization)).toEqual([login, login, undefined]);
});

test.each([
  ["private address", 1, (response) => redirect(response, at("private.invalid"))],
  ["other than an http", 1, (response) => redirect(response, "ftp://shop.invalid/")],
  ["more than 5 times", 6, (response) => redirect(response, "/")],
  ["answered 404", 1, (response, { url }) => response.writeHead(404).end(url)],
  ["answered 206", 1, (response) => response.writeHead(206).end(FILE)],
  ["answered 304", 1, (response) => response.writeHead(304).end()],
  ["larger than 1 MB", 1, (response) => response.writeHead(200, { "content-length": 2e6 }).write("sku")],
  ["larger than 1 MB", 1, (response) => response.write(Buffer.alloc(1e6 + 1))],
  ["larger than 1 MB", 1, (response) => response.end(gzipSync(Buffer.alloc(2e6)))],
  ["not arrive whole", 1, (response) => response.end(gzipSync(FILE).subarray(0, -9))],
  ["not arrive whole", 1, (response) => response.write(FILE, () => response.destroy())],
  [
    "not arrive whole",
    1,
    (response) => response.writeHead(200, { "content-length": 99, connection: "close" }).end(FILE),
  ],
])("case %# is refused with %j, and without its URL", async (cause, requests, how) => {
  const { message } = await get(how).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("hush");
  expect(seen).toHaveLength(requests);
});

test("a file that never ends is given up", async () => {
  await expect(get((response) => response.write("sku"), { timeoutMs: 50 })).rejects.toThrow(
    "within 0.05 seconds",
  );
});

test("it asks with the validators that it was given, but not with a time in which the file could still change", async () => {
  const lastModified = "Mon, 02 Mar 2026 10:00:00 GMT";
  const sending = (date) => (response) =>
    response.writeHead(200, { etag: '"a"', "last-modified": lastModified, date, age: 60 }).end(FILE);
  expect((await get(sending(lastModified))).validators).toEqual({ etag: '"a"' });
  const copy = await get(sending("Mon, 02 Mar 2026 10:00:01 GMT"));
  expect(copy).toMatchObject({ modifiedAtMs: Date.parse(lastModified), ageMs: 60_000 });
  expect(
    await get((response) => response.writeHead(304, { age: 9 }).end(), { known: copy.validators }),
  ).toEqual({ ageMs: 9000 });
  expect(seen).toMatchObject([{ "if-none-match": '"a"', "if-modified-since": lastModified }]);
});

test("a sandbox source fails where there is no sandbox", () => {
  expect(() => sandboxPlace({ vendorSettings: {} }, "/file")).toThrow("SHELFSYNC_SANDBOX_URL is not set");
});

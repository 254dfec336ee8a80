import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";

import { planConnectors } from "./connectors";

const folder = mkdtempSync(join(tmpdir(), "shelfsync-secrets-"));
let configs;

/** Kafka Connect, which cannot reach the host `down`. */
const server = createServer(async (request, response) => {
  if (request.method === "PUT") {
    const config = await json(request);
    if (config["database.hostname"] === "down") response.statusCode = 400;
    else configs[request.url.split("/")[2]] = config;
  }
  const all = Object.entries(configs).map(([name, config]) => [name, { info: { config } }]);
  response.setHeader("connection", "close").end(JSON.stringify(Object.fromEntries(all)));
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});
afterEach(() => jest.restoreAllMocks());

const login = (host, password) => ({
  "database.user": "erp",
  "database.hostname": host,
  "database.password": password,
});

/** Gives what it printed. */
async function upgrade(sources, env) {
  configs = Object.fromEntries(
    Object.entries(sources).map(([id, config]) => [`shelfsync_erp_${id}`, config]),
  );
  const database = {
    url: "postgres://shelfsync:own-secret@db/shop",
    rows: async (text) =>
      text.includes("to_regclass") ? [{ exists: true }] : Object.keys(sources).map((stream) => ({ stream })),
  };
  const print = jest.spyOn(console, "log").mockImplementation();
  const plan = await planConnectors(database, `http://127.0.0.1:${server.address().port}`, env);
  await plan.put();
  await plan.finish();
  return print.mock.calls.join("\n");
}

test("G12: an upgrade moves passwords into files, and a seller's database that is down does not stop it", async () => {
  const printed = await upgrade(
    { a: login("down", "first"), b: login("up", "erp-secret"), c: login("up", "${env:ERP}") },
    { SHELFSYNC_CONNECT_SECRETS_DIR: folder, SHELFSYNC_CONNECT_WORKER_SECRETS_DIR: "/mnt" },
  );
  expect(JSON.stringify(configs)).not.toContain("-secret");
  for (const [name, password] of [
    ["shelfsync_erp_b", "erp-secret"],
    ["shelfsync_catalog", "own-secret"],
  ]) {
    expect(configs[name]["database.password"]).toBe(`\${dir:/mnt:${name}.database.password}`);
    expect(readFileSync(join(folder, `${name}.database.password`), "utf8")).toBe(password);
  }
  expect(configs.shelfsync_erp_c["database.password"]).toBe("${env:ERP}");
  expect(printed).toContain("shelfsync_erp_a still shows the password of erp@down");
  expect(printed).toContain("Moved the password of erp@up out of the connector shelfsync_erp_b");
});

test("G12: with no folder, a seller's readable password stops the upgrade, and our own is reported", async () => {
  await expect(upgrade({ a: login("up", "erp-secret") }, {})).rejects.toThrow(
    /shelfsync_erp_a\. Set SHELFSYNC_CONNECT_SECRETS_DIR/,
  );
  expect(Object.keys(configs)).toEqual(["shelfsync_erp_a"]);
  expect(await upgrade({}, {})).toContain("Kafka Connect shows the database's password");
});

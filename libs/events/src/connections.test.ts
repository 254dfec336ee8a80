import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { inspect } from "node:util";

import { databaseSettings, putConnectors } from "./connectors";
import { readKafkaConnection } from "./kafka-settings";
import { replicationFor } from "./provision";
import { openRegistry } from "./registry";

test.each([
  [
    { SHELFSYNC_KAFKA_BROKERS: "kafka://user:hunter2@broker:9092" },
    "SHELFSYNC_KAFKA_BROKERS: write each broker as host:port",
  ],
  [{ SHELFSYNC_KAFKA_TLS: "yes" }, /^SHELFSYNC_KAFKA_TLS: /],
  [
    { SHELFSYNC_KAFKA_TLS_CA_FILE: "/no/such/file" },
    "SHELFSYNC_KAFKA_TLS_CA_FILE: cannot read the file (ENOENT)",
  ],
  [{ SHELFSYNC_KAFKA_TLS_CA_FILE: "LICENSE" }, "SHELFSYNC_KAFKA_TLS_CA_FILE: the file is not in PEM format"],
  [{ SHELFSYNC_KAFKA_SASL_MECHANISM: "GSSAPI" }, /^SHELFSYNC_KAFKA_SASL_MECHANISM: .*SCRAM-SHA-512/],
  [
    { SHELFSYNC_KAFKA_SASL_PASSWORD: "hunter2" },
    /^SHELFSYNC_KAFKA_SASL_MECHANISM is not set.*\nSHELFSYNC_KAFKA_SASL_USERNAME is not set/,
  ],
])("Kafka's settings refuse %j by name", (env, message) => {
  const read = () => readKafkaConnection({ SHELFSYNC_KAFKA_BROKERS: "broker:9092", ...env });
  expect(read).toThrow(message);
  expect(read).not.toThrow("hunter2");
});

test("topics get three copies where there are three brokers, and never silently fewer than asked", () => {
  expect(replicationFor(1, undefined)).toEqual({ replicas: 1, inSync: 1 });
  expect(replicationFor(9, undefined)).toEqual({ replicas: 3, inSync: 2 });
  expect(replicationFor(9, 2)).toEqual({ replicas: 2, inSync: 1 });
  expect(() => replicationFor(2, 3)).toThrow(/^SHELFSYNC_KAFKA_REPLICATION_FACTOR: /);
});

describe("behind a proxy that asks for a login", () => {
  const received = [];
  const server = createServer(async (request, response) => {
    const isLetIn = request.headers.authorization === `Basic ${btoa("us@r:hunter2/+")}`;
    if (request.method === "PUT") received.push(await json(request));
    response.writeHead(isLetIn ? 200 : 401, { "content-type": "application/json" });
    response.end(JSON.stringify({ id: request.url === "/api/subjects/s/versions/latest" ? 7 : 0 }));
  });
  const urlWith = (password) => `http://us%40r:${password}@127.0.0.1:${server.address().port}/api/`;
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => server.close());

  const latestId = (password) =>
    openRegistry({ SHELFSYNC_REGISTRY_URL: urlWith(password) }).client.getLatestSchemaId("s");

  test("the registry gets the one in its address", async () => {
    expect(await latestId("hunter2%2F%2B")).toBe(7);
  });

  test("a refusal does not show the password", async () => {
    const calls = [latestId("hunter3"), putConnectors(urlWith("hunter3"), "postgres://u:hunter4@db/shop")];
    for (const error of await Promise.all(calls.map((call) => call.catch((error) => error)))) {
      expect(error.message).toContain("401");
      expect(inspect(error)).not.toContain("hunter");
    }
  });

  test.each([
    ["", {}],
    [
      "?sslmode=verify-ca&sslrootcert=/tls/ca.pem",
      { "database.sslmode": "verify-ca", "database.sslrootcert": "/tls/ca.pem" },
    ],
    [
      "?sslmode=verify-full",
      {
        "database.sslmode": "verify-full",
        "database.sslfactory": "org.postgresql.ssl.DefaultJavaSSLFactory",
      },
    ],
  ])("Connect gets its own, and Debezium the TLS of the database's address %s", async (query, expected) => {
    await putConnectors(urlWith("hunter2%2F%2B"), `postgres://u:p@db/shop${query}`);
    const tls = Object.entries(received.at(-1)).filter(([name]) => name.startsWith("database.ssl"));
    expect(Object.fromEntries(tls)).toEqual(expected);
  });
});

test("an authority in a connector's own settings is trusted instead of Java's", () => {
  const own = { "database.sslrootcert": "/ca.pem" };
  const settings = databaseSettings(new URL("postgres://u@db/shop?sslmode=verify-full"), own);
  expect(settings).toMatchObject(own);
  expect(Object.keys(settings)).not.toContain("database.sslfactory");
});

// moto's SQS on loopback, fetched from PyPI on first use. It needs python3 with its venv module.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

import { cached } from "../../../deploy/local/src/tools/cache";
import { runWithProgress } from "../../../deploy/local/src/tools/setup";

const VERSION = "5.2.7";
// Not moto's `server` extra, which brings what every other AWS service needs.
const PACKAGES = [`moto==${VERSION}`, "flask==3.1.3", "flask-cors==6.1.0"];

/** It ends when its input closes, so it cannot outlive the test. */
const SERVE = `
import sys
from moto.server import create_backend_app
from threading import Thread
from werkzeug.serving import make_server
server = make_server("127.0.0.1", 0, create_backend_app("sqs"), threaded=True)
Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
`;

export async function startLocalSqs() {
  const setup = { env: process.env, output: process.stderr };
  const folder = await cached(setup, `test-moto-${VERSION}`, async (target) => {
    await runWithProgress(setup, "Preparing moto", "python3", ["-m", "venv", target]);
    const install = ["install", "--quiet", "--no-compile", ...PACKAGES];
    await runWithProgress(setup, "Fetching moto", join(target, "bin/pip"), install);
  });
  const child = spawn(join(folder, "bin/python"), ["-c", SERVE], {
    env: { AWS_EC2_METADATA_DISABLED: "true" },
  });
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += chunk));
  const closed = once(child, "close");
  const [port] = await Promise.race([
    once(child.stdout, "data"),
    closed.then(() => Promise.reject(new Error(`moto has ended: ${errors}`))),
  ]);
  const origin = `http://127.0.0.1:${Number(String(port))}`;

  async function call(action: string, input: object) {
    const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": `AmazonSQS.${action}` };
    const reply = await fetch(origin, { method: "POST", headers, body: JSON.stringify(input) });
    if (!reply.ok) throw new Error(`${action}: ${await reply.text()}`);
    return reply.json();
  }

  return {
    origin,
    call,
    /** Gives its URL. */
    createQueue: async (QueueName: string): Promise<string> =>
      origin + new URL((await call("CreateQueue", { QueueName })).QueueUrl).pathname,
    async stop() {
      child.stdin.end();
      await closed;
    },
  };
}

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";

import { Ports } from "@shelfsync/local-stack";

import { answersOk } from "../../deploy/local/src/processes/probes";
import { openScratch } from "../stack/scratch";
import { condaPath } from "../stack/tools";

/** etcd, kube-apiserver and the workloads' controllers, on loopback. It has no node, so no container starts. */
export async function startControlPlane(cleanup: AsyncDisposableStack) {
  const bin = dirname(await condaPath("kube-apiserver", ["kubernetes-server", "etcd"]));
  const { folder, supervisor } = openScratch(cleanup, "kubernetes");
  const ports = new Ports();
  const [etcd, peer] = [
    `http://127.0.0.1:${await ports.take("etcd")}`,
    `http://127.0.0.1:${await ports.take("peer")}`,
  ];
  const port = await ports.take("kube-apiserver");
  const [server, token] = [`https://127.0.0.1:${port}`, randomUUID()];
  const [kubeconfig, certificate] = [join(folder, "kubeconfig"), join(folder, "apiserver.crt")];

  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  writeFileSync(join(folder, "accounts.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(join(folder, "tokens.csv"), `${token},admin,admin,system:masters\n`);
  const config = {
    ...{ apiVersion: "v1", kind: "Config", "current-context": "trial" },
    clusters: [{ name: "trial", cluster: { server, "certificate-authority": certificate } }],
    users: [{ name: "admin", user: { token } }],
    contexts: [{ name: "trial", context: { cluster: "trial", user: "admin" } }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config), { mode: 0o600 });

  async function call(method: string, path: string, body?: object) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${token}`, "content-type": type };
    const reply = await new Promise((resolve, reject) =>
      request(server + path, { method, headers, ca: readFileSync(certificate) }, resolve)
        .on("error", reject)
        .end(JSON.stringify(body)),
    );
    const answer = await text(reply);
    if (reply.statusCode >= 400) throw new Error(`${method} ${path}: ${answer}`);
    return answer === "ok" ? answer : JSON.parse(answer);
  }

  const start = (name: string, args: string[], isReady: () => Promise<boolean>) =>
    supervisor.start([{ name, file: join(bin, name), cwd: folder, env: {}, args, isReady }]);
  await start(
    "etcd",
    [
      ...[`--listen-client-urls=${etcd}`, `--advertise-client-urls=${etcd}`, `--listen-peer-urls=${peer}`],
      ...[`--initial-advertise-peer-urls=${peer}`, `--initial-cluster=default=${peer}`],
    ],
    () => answersOk(`${etcd}/health`),
  );
  await start(
    "kube-apiserver",
    [
      ...[
        `--etcd-servers=${etcd}`,
        "--cert-dir=.",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
      ],
      ...["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", `--secure-port=${port}`],
      ...["--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"],
      ...["--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"],
      `--service-account-issuer=${server}`,
    ],
    () => call("GET", "/readyz").then(Boolean, () => false),
  );
  await start(
    "kube-controller-manager",
    [
      ...[`--kubeconfig=${kubeconfig}`, "--secure-port=0", "--leader-elect=false"],
      "--controllers=deployment,replicaset,job,disruption,serviceaccount,garbagecollector",
    ],
    () => call("GET", "/api/v1/namespaces/default/serviceaccounts/default").then(Boolean, () => false),
  );
  return { call, kubeconfig, folder };
}

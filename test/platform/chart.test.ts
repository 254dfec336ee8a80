// With no kubelet, the test itself says that a pod is ready, has finished or has stopped. So this shows what
// Kubernetes accepts and in which order it replaces pods, and nothing of images, mounts, probes or networks.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { sleep } from "@shelfsync/runtime";

import { checkout, services } from "../../apps/cli/src/stack/programs";
import { toolPath } from "../stack/tools";
import { startControlPlane } from "./control-plane";

const PODS = "/api/v1/namespaces/shop/pods";
/** A service's own deadline, after the pause of those that answer HTTP. */
const LONGEST_STOP_MS = 19_000;

const cleanup = new AsyncDisposableStack();
let cluster: Awaited<ReturnType<typeof startControlPlane>>;

beforeAll(async () => {
  cluster = await startControlPlane(cleanup);
  const labels = Object.fromEntries(
    ["enforce", "warn"].map((mode) => [`pod-security.kubernetes.io/${mode}`, "restricted"]),
  );
  await cluster.call("POST", "/api/v1/namespaces", { metadata: { name: "shop", labels } });
});
afterAll(() => cleanup.disposeAsync());

const componentOf = ({ metadata }) => metadata.labels["app.kubernetes.io/component"];
const list = async (path: string) => (await cluster.call("GET", path)).items;
const deployments = () => list("/apis/apps/v1/namespaces/shop/deployments");

async function advance({ metadata, status }, migration: string): Promise<void> {
  const patch = (part: string, body: object) =>
    cluster.call("PATCH", `${PODS}/${metadata.name}${part}`, body);
  if (componentOf({ metadata }) === "migrate") {
    if (status.phase === "Pending") await patch("/status", { status: { phase: migration } });
  } else if (metadata.deletionTimestamp) {
    if (Date.now() - Date.parse(metadata.deletionTimestamp) > LONGEST_STOP_MS)
      await patch("", { metadata: { finalizers: [] } });
  } else if (status.phase === "Pending") {
    await patch("", { metadata: { finalizers: ["example.com/stopping"] } });
    const conditions = [{ type: "Ready", status: "True", lastTransitionTime: new Date() }];
    await patch("/status", { status: { phase: "Running", conditions } });
  }
}

/** Runs the guide's command. Gives its warnings, and the pods of each moment. */
async function deploy(values: string[], migration = "Succeeded") {
  const args = [
    ...["upgrade", "--install", "shelfsync", "deploy/helm/shelfsync", "--namespace=shop", "--wait"],
    ...[
      "--timeout=10m",
      "--values=deploy/helm/example-values.yaml",
      ...values.map((each) => `--set=${each}`),
    ],
  ];
  const env = { KUBECONFIG: cluster.kubeconfig, HOME: cluster.folder };
  const helm = promisify(execFile)(await toolPath("helm", ["kubernetes-helm"]), args, { cwd: checkout, env });
  const ended = new AbortController();
  helm.catch(() => undefined).finally(() => ended.abort());
  const moments = [];
  while (!ended.signal.aborted) {
    const pods = await list(PODS);
    moments.push(pods);
    for (const pod of pods) await advance(pod, migration);
    await sleep(500);
  }
  return { warnings: (await helm).stderr, moments };
}

test("the namespace refuses a pod that is not restricted", async () => {
  const pod = { metadata: { name: "plain" }, spec: { containers: [{ name: "plain", image: "plain" }] } };
  await expect(cluster.call("POST", PODS, pod)).rejects.toThrow("violates PodSecurity");
});

test("the chart installs with no warning, and every service's pods are admitted", async () => {
  expect((await deploy(["image.tag=1"])).warnings).toBe("");
  expect(new Set((await list(PODS)).map(componentOf))).toEqual(new Set([...services, "migrate"]));
});

test("an upgrade leaves each service a ready pod, and at most one more than its replicas", async () => {
  const { warnings, moments } = await deploy(["image.tag=2"]);
  expect(warnings).toBe("");
  for (const deployment of await deployments()) {
    const own = moments.map((pods) => pods.filter((pod) => componentOf(pod) === componentOf(deployment)));
    const serving = own.map((pods) =>
      pods.filter(({ metadata, status }) => status.phase === "Running" && !metadata.deletionTimestamp),
    );
    expect(Math.max(...own.map((pods) => pods.length))).toBe(deployment.spec.replicas + 1);
    expect(Math.min(...serving.map((pods) => pods.length))).toBeGreaterThan(0);
    for (const pod of serving.at(-1)) expect(pod.spec.containers[0].image).toMatch(/:2$/);
  }
});

test("a migration that fails changes no service", async () => {
  await expect(deploy(["image.tag=3"], "Failed")).rejects.toThrow("pre-upgrade hooks failed");
  for (const { spec } of await deployments()) expect(spec.template.spec.containers[0].image).toMatch(/:2$/);
});

test("fields are validated strictly, so the runs above had no unknown one", async () => {
  await expect(
    deploy(["image.tag=2", "tolerations[0].operator=Exists,tolerations[0].colour=red"]),
  ).rejects.toThrow(/colour.*not declared in schema|unknown field.*colour/);
});

// Plan, replay and apply.

import type { CallOptions, Reply } from "@shelfsync/client";
import { InputError } from "@shelfsync/runtime";
import { uniq } from "es-toolkit";

import { api } from "../api";
import { Cancelled } from "../failure";
import type { JsonOptions } from "../options";
import { print, printLines } from "../output";
import { describeChanges, describeNotes } from "./describe-changes";
import { describeEffects, describeReleases } from "./describe-effects";
import { describeReplay } from "./describe-replay";
import { locatedIn, nameOf, readRules } from "./file";
import { confirm, watch } from "./terminal";
import { counted, whereOf } from "./words";

type Plan = Reply<"POST /config/plan">;
type Options = JsonOptions & { tenant?: string[] };
type FileBody = { file: string; tenants?: string[] };

const UNCHANGED = "Cancelled. Nothing was changed.";
const UNKNOWN = "Cancelled. It was applied wholly or not at all, and `shelfsync config changes` shows which.";

const bodyOf = async (path: string, { tenant }: Options): Promise<FileBody> => ({
  file: await readRules(path),
  tenants: tenant,
});

const send = <Result>(
  path: string,
  activity: string,
  call: (options: CallOptions) => Promise<Result>,
  whenCancelled = UNCHANGED,
): Promise<Result> =>
  watch(activity, whenCancelled, call).catch((error: unknown) => {
    throw locatedIn(path, error);
  });

const askForPlan = (path: string, body: FileBody): Promise<Plan> =>
  send(path, "Planning", (options) => api("POST /config/plan", { body }, options));

const describePlan = (path: string, { changes, effects, notes }: Plan): string[] => [
  ...describeChanges(changes),
  ...(changes.length > 0 ? describeEffects(effects) : []),
  ...describeNotes(nameOf(path), notes),
];

export async function plan(path: string, options: Options): Promise<void> {
  const reply = await askForPlan(path, await bodyOf(path, options));
  const lines = describePlan(path, reply);
  const next = `Nothing was changed. To apply exactly this, give \`apply\` --plan ${reply.plan}`;
  print(options.json, reply, reply.changes.length > 0 ? [...lines, next] : lines.slice(0, -1));
}

export async function replay(path: string, options: Options & { days: number }): Promise<void> {
  const body = { ...(await bodyOf(path, options)), days: options.days };
  const reply = await send(path, "Replaying", (call) => api("POST /config/replay", { body }, call));
  const lines = [
    ...describeChanges(reply.changes),
    ...describeReplay(reply.sellers),
    ...describeNotes(nameOf(path), reply.notes),
  ];
  print(options.json, reply, lines.slice(0, -1));
}

export async function apply(path: string, options: Options & { yes?: true; plan?: string }): Promise<void> {
  const body = await bodyOf(path, options);
  const planned = await askForPlan(path, body);
  const { changes, effects, notes, plan: token } = planned;
  if (changes.length === 0) {
    print(options.json, { changes, notes, change: null }, [
      ...describePlan(path, planned),
      "Nothing was applied.",
    ]);
    return;
  }
  if ((options.plan ?? token) !== token)
    throw new InputError(
      "The settings, the file or --tenant differ from that plan's. Nothing was applied. Plan again.",
    );

  const asks = !options.yes && path !== "-" && process.stdin.isTTY && process.stdout.isTTY;
  if (asks || !options.json) printLines(describePlan(path, planned));
  if (!asks && !options.yes) {
    const cause = path === "-" ? "the rules come on standard input" : "this is not a terminal";
    throw new InputError(`Nothing was applied: ${cause}, so nobody can be asked. Add --yes.`);
  }
  const tenants = uniq(changes.flatMap(({ tenant }) => tenant ?? []));
  const to = tenants.length > 0 ? ` to ${whereOf(tenants.map((tenant) => ({ tenant })))}` : "";
  const what = `${counted(changes.length, "setting")}${to}`;
  if (asks && !(await confirm(`Apply ${what}?`))) throw new Cancelled(UNCHANGED);

  const applying = (call: CallOptions) => api("POST /config/apply", { body: { ...body, plan: token } }, call);
  const reply = await send(path, "Applying", applying, UNKNOWN);
  // A seller's own key can revert only by naming the seller.
  const scope = changes.every(({ tenant }) => tenant === tenants[0]) ? ` --tenant ${tenants[0]}` : "";
  print(
    options.json,
    reply,
    reply.change === null
      ? "Nothing was applied, as someone has made the same changes meanwhile."
      : [
          ...describeReleases(effects),
          `Applied ${what}. To undo it:`,
          `  shelfsync revert ${reply.change}${scope}`,
        ],
  );
}

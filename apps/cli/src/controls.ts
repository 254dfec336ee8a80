// These go straight to the database unless an API is named, so that the kill switch works while the API is down.

import type { Command } from "@commander-js/extra-typings";
import {
  CONTROL_ACTIONS,
  liftControls,
  readControls,
  readHolidaysInForce,
  setControl,
  type Control,
  type ControlScope,
} from "@shelfsync/catalog";
import { readLeftOnSale, type LeftOnSale } from "@shelfsync/ledger";
import { InputError } from "@shelfsync/runtime";

import { api } from "./api";
import { withDatabase } from "./environment";
import { choice, withJson, type JsonOptions } from "./options";
import { print } from "./output";

type Action = Control["action"];
type Shown = Omit<Control, "setAt">;
type Options = Pick<ControlScope, "marketplace" | "tenant" | "account"> & JsonOptions;

const ACTIONS: Record<Action, string> = {
  stop: "the kill switch: start no more writes, and leave stock on sale as it is",
  "zeros-only": "send sell-outs and nothing else",
  "off-sale": "set every live listing to zero",
};

const byApi = (): boolean => Boolean(process.env.SHELFSYNC_API_URL) && !process.env.SHELFSYNC_DATABASE_URL;

interface InForce {
  readonly inForce: readonly Shown[];
  readonly holidays: readonly { readonly tenant: string; readonly until: string | Date }[];
}

const readInForce = (): Promise<InForce> =>
  byApi()
    ? api("GET /controls", {})
    : withDatabase(async (database) => ({
        inForce: await readControls(database),
        holidays: await readHolidaysInForce(database, null),
      }));

export function addControlCommands(program: Command): void {
  for (const action of CONTROL_ACTIONS) {
    withScope(program.command(action).description(ACTIONS[action]))
      .option("--reason <text>", "why, which is shown wherever the control is listed")
      .action((options) => set(action, options));
  }
  withScope(program.command("resume").description("lift the controls that have exactly this scope"))
    .addOption(choice("--action <action>", "lift only this control", CONTROL_ACTIONS))
    .action(resume);
  withJson(program.command("controls"))
    .description("list the controls that are in force")
    .action(async ({ json }) => {
      const state = await readInForce();
      print(json, state, () => printInForce("In force", state));
    });
}

async function set(
  action: Action,
  { json, reason, ...options }: Options & { reason?: string },
): Promise<void> {
  const scope = checked(options);
  const leftOnSale = byApi()
    ? (await api("POST /controls", { body: { ...scope, action, reason } })).leftOnSale
    : await withDatabase(async (database) => {
        await setControl(database, action, scope, reason);
        return action === "off-sale" ? readLeftOnSale(database, scope) : [];
      });
  const { inForce } = await readInForce();
  print(json, { inForce, leftOnSale }, () => {
    printControls("In force", inForce);
    printLeftOnSale(leftOnSale);
  });
  if (action !== "stop" && inForce.some((control) => control.action === "stop"))
    console.error(
      "No zero goes out where a stop is in force. `shelfsync resume --action stop` lifts that alone.",
    );
}

async function resume({ json, action, ...options }: Options & { action?: Action }): Promise<void> {
  const scope = checked(options);
  const lifted = byApi()
    ? (await api("POST /controls/lift", { body: { ...scope, action } })).lifted
    : await withDatabase((database) => liftControls(database, scope, action));
  const state = await readInForce();
  print(json, { lifted, ...state }, () => {
    printControls("Lifted", lifted);
    printInForce("Still in force", state);
  });
}

function withScope(command: Command): Command<[], Options> {
  return withJson(command)
    .option("--marketplace <name>", "only this marketplace")
    .option("--tenant <id>", "only this seller")
    .option("--account <id>", "only this account of --tenant");
}

function checked(scope: ControlScope): ControlScope {
  if (scope.account !== undefined && (scope.tenant === undefined || scope.marketplace !== undefined)) {
    throw new InputError("--account goes with --tenant, and without --marketplace.");
  }
  return scope;
}

function printControls(heading: string, controls: readonly Shown[]): void {
  console.log(`${heading}:${controls.length === 0 ? " none" : ""}`);
  for (const { action, reason, marketplace, tenant, account } of controls) {
    const flags = Object.entries({ marketplace, tenant, account }).flatMap(([name, value]) =>
      value === null ? [] : [`--${name} ${value}`],
    );
    console.log(`  ${action} ${flags.join(" ") || "(everything)"}${reason ? `: ${reason}` : ""}`);
  }
}

function printInForce(heading: string, { inForce, holidays }: InForce): void {
  printControls(heading, inForce);
  for (const { tenant, until } of holidays)
    console.log(`${tenant} is off sale for a holiday until ${new Date(until).toISOString()}.`);
}

function printLeftOnSale(groups: readonly LeftOnSale[]): void {
  if (groups.length > 0) console.log("Stays on sale, unless you set it to zero in the marketplace's portal:");
  for (const { tenant, account, reason, count, examples } of groups) {
    const more = count > examples.length ? ` and ${count - examples.length} more` : "";
    console.log(`  ${tenant} ${account}, ${reason}: ${examples.join(", ")}${more}`);
  }
}

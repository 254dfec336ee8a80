import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { SERVICES } from "../chaos/plan/faults.ts";

const PARTS = ["upgrade", "restore"] as const;
export type Part = (typeof PARTS)[number];

/** Without any other step of the restore, the run could not go on. */
const SKIPPABLE_STEPS = ["5", "6"];
/** The changelog puts these first. */
const FIRST_REPLACED = "stock-sync,price-sync";

export interface Options {
  readonly parts: readonly Part[];
  /** The release to upgrade from, as a commit or a checkout's folder. */
  readonly from: string;
  /** Every service, in the order in which they are replaced. */
  readonly order: readonly string[];
  /** The number of a step of the restore that is left out, so that the judge has something to find. */
  readonly skippedStep: number | undefined;
}

export function readOptions(args: string[]): Options {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      from: { type: "string", default: "aa4f97d" },
      first: { type: "string", default: FIRST_REPLACED },
      skip: { type: "string" },
    },
  });
  const first = values.first.split(",");
  refuseOthers("part", positionals, PARTS);
  refuseOthers("service", first, SERVICES);
  const parts = PARTS.filter((part) => positionals.length === 0 || positionals.includes(part));
  if (values.skip !== undefined) {
    refuseOthers("step that can be skipped", [values.skip], SKIPPABLE_STEPS);
    if (!parts.includes("restore")) throw new Error("--skip names a step of the restore, which is not run.");
  }
  // npm moves to the checkout, and paths are the caller's.
  const folder = resolve(process.env.INIT_CWD ?? ".", values.from);
  return {
    parts,
    from: existsSync(folder) ? folder : values.from,
    order: [...new Set([...first, ...SERVICES])],
    skippedStep: values.skip === undefined ? undefined : Number(values.skip),
  };
}

function refuseOthers(what: string, given: readonly string[], known: readonly string[]): void {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is no ${what}. Name one of: ${known.join(", ")}.`);
}

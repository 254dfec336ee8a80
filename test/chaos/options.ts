import { resolve } from "node:path";
import { parseArgs } from "node:util";

import { type Plant, PLANTS } from "./plants/plants.ts";

export interface Options {
  readonly seeds: readonly number[];
  readonly short: boolean;
  readonly plants: readonly Plant[];
  readonly home: string | undefined;
  readonly json: boolean;
}

export function readOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      seed: { type: "string" },
      seeds: { type: "string" },
      short: { type: "boolean", default: false },
      plant: { type: "string" },
      home: { type: "string" },
      json: { type: "boolean", default: false },
    },
  });
  if (values.seed !== undefined && values.seeds !== undefined)
    throw new Error("Give --seed or --seeds, not both.");
  const seeds = (values.seeds ?? values.seed ?? "1").split(",").flatMap(readSeeds);
  const plants = values.plant === "all" ? PLANTS : (values.plant?.split(",").map(readPlant) ?? []);
  if (plants.length > 0 && seeds.length > 1) throw new Error("--plant takes one seed.");
  if (values.home !== undefined && (!values.short || plants.length > 0))
    throw new Error(
      "--home needs --short, and takes no --plant: the processes of that stack are left alone.",
    );
  // npm moves to the checkout, and paths are the caller's.
  const home = values.home === undefined ? undefined : resolve(process.env.INIT_CWD ?? ".", values.home);
  return { seeds, plants, home, short: values.short || plants.length > 0, json: values.json };
}

function readSeeds(range: string): number[] {
  const [, first, last = first] = /^([1-9]\d{0,8})(?:-([1-9]\d{0,8}))?$/.exec(range) ?? [];
  const count = Number(last) - Number(first) + 1;
  if (!(count >= 1 && count <= 10_000))
    throw new Error(`"${range}" is not a seed from 1 up, or a range such as 1-30.`);
  return Array.from({ length: count }, (_, index) => Number(first) + index);
}

function readPlant(name: string): Plant {
  const plant = PLANTS.find((each) => each.name === name);
  if (!plant)
    throw new Error(
      `There is no bug "${name}" to plant. Name "all", or some of: ${PLANTS.map((each) => each.name).join(", ")}.`,
    );
  return plant;
}

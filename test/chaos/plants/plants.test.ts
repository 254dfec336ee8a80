import { join } from "node:path";

import { GUARANTEES } from "../checker/index.ts";
import { spoiled } from "./plant.ts";
import { PLANTS } from "./plants.ts";

const checkout = join(__dirname, "../../..");

test.each(PLANTS)("$name still fits the built code", (plant) => {
  for (const file of plant.files) expect(spoiled(checkout, file, plant)).toContain(plant.faulty);
});

test("every guarantee has a bug that is meant to break it", () => {
  expect(new Set(PLANTS.map(({ breaks }) => breaks))).toEqual(new Set(GUARANTEES));
});

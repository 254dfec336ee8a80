import { isWildStep } from "../checker/truth.ts";
import { castFor, USUAL_PRICE_MINOR } from "./cast.ts";
import { HALFWAY_MINOR, WILD_MINOR } from "./price-slips.ts";
import { planWork } from "./work.ts";

const cast = castFor("test");

test.each([1, 2, 3, 4, 5])(
  "in seed %s a price is sound beside every other, or wild beside all but one",
  (seed) => {
    const actions = planWork(seed, cast).map(({ action }) => action);
    const prices = actions
      .filter(({ kind }) => kind === "reprice" || kind === "misprice")
      .map(({ value }) => value);
    const sound = prices.filter(
      (minor) => minor >= cast.bystander.products[0].floorMinor && minor < WILD_MINOR,
    );
    expect(isWildStep(Math.min(...sound), Math.max(...sound))).toBe(false);
    expect(isWildStep(Math.max(...sound.filter((minor) => minor !== HALFWAY_MINOR)), WILD_MINOR)).toBe(true);
    expect([USUAL_PRICE_MINOR, WILD_MINOR].some((minor) => isWildStep(HALFWAY_MINOR, minor))).toBe(false);

    const slips = actions.filter(({ kind }) => kind === "misprice");
    expect(slips.length).toBeGreaterThan(0);
    for (const { sku, value } of slips)
      expect(
        actions.filter((action) => action.sku === sku && action.value === value).map(({ kind }) => kind),
      ).toEqual(["misprice", "revert"]);
  },
);

export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

/** The least round figure of which four reach `most`. */
export function gridStep(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / 4)));
  return ([1, 2, 3, 5].find((factor) => factor * power * 4 >= most) ?? 10) * power;
}

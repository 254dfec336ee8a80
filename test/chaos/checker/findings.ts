/** Counts the facts that were judged, so that a pass with nothing behind it shows. */
export class Findings {
  facts = 0;
  readonly violations: string[] = [];

  expect(holds: boolean, otherwise: () => string): void {
    this.facts++;
    if (!holds) this.violations.push(otherwise());
  }
}

/** As the logs write it. */
export const clock = (ms: number): string => new Date(ms).toISOString().slice(11, 23);

export const seconds = (ms: number): number => Math.round(ms / 100) / 10;

/** Says how long each step took, as it ends. */
export class Stopwatch {
  readonly secondsByStep: Record<string, number> = {};

  async time<T>(step: string, work: () => Promise<T>): Promise<T> {
    const startMs = Date.now();
    const result = await work();
    const taken = seconds(Date.now() - startMs);
    this.secondsByStep[step] = taken;
    console.log(`${taken.toFixed(1).padStart(7)} s  ${step}`);
    return result;
  }
}

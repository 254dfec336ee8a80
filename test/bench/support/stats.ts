export const rounded = (figure, digits = 0) => Number(figure.toFixed(digits));

export const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);

/** By nearest rank. */
export function percentiles(samplesMs) {
  if (samplesMs.length === 0) throw new Error("There are no samples.");
  const sorted = samplesMs.toSorted((a, b) => a - b);
  const at = (share) => rounded(sorted[Math.ceil(share * sorted.length) - 1]);
  return { samples: sorted.length, p50Ms: at(0.5), p99Ms: at(0.99), maxMs: at(1) };
}

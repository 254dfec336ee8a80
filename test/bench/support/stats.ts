export const rounded = (figure, digits = 0) => Number(figure.toFixed(digits));

export const sum = (figures) => figures.reduce((total, figure) => total + figure, 0);

/** By nearest rank. Undefined without samples. */
export const percentile = (samples, share) =>
  samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];

export function percentiles(samplesMs) {
  if (samplesMs.length === 0) throw new Error("There are no samples.");
  const at = (share) => rounded(percentile(samplesMs, share));
  return { samples: samplesMs.length, p50Ms: at(0.5), p99Ms: at(0.99), maxMs: at(1) };
}

/** A figure with a ceiling. `detail` holds what it was worked out from, and the peers. */
export function atMost(limit, unit, what, value, detail = '') {
  return { what, measured: amount(value, unit), target: `≤ ${amount(limit, unit)}`, met: value <= limit, detail };
}

export function atLeast(limit, unit, what, value, detail = '') {
  return { what, measured: amount(value, unit), target: `≥ ${amount(limit, unit)}`, met: value >= limit, detail };
}

export function lineOf({ met, what, measured, target, detail }) {
  const verdict = met ? 'met' : 'MISSED';
  return `  ${verdict.padEnd(8)}${what.padEnd(52)}${measured.padEnd(14)}${target.padEnd(15)}${detail}`.trimEnd();
}

export function amount(value, unit) {
  return `${Number(value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0))} ${unit}`.trimEnd();
}

export function percentile(samples, share) {
  if (samples.length === 0) throw new Error('Nothing was measured.');
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

export function median(samples) {
  return percentile(samples, 0.5);
}

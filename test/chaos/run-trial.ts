// Runs one trial for scripts/chaos.mjs, prints its findings, and sends back the names of those that do not hold.
import { broken, never, tabulate } from './findings.ts';
import { TRIALS } from './trials.ts';

const { name, seed, scale } = JSON.parse(process.argv[2]);
const { about, run, whyNot } = TRIALS[name];
const obstacle = whyNot?.();
console.log(`${name}: ${about} (seed ${seed}, scale ${scale})`);

if (obstacle && !process.env.CI) {
  console.log(`  Skipped: it ${obstacle}.`);
  process.send({ skipped: true, failures: [] });
} else {
  if (obstacle) throw new Error(`This trial ${obstacle}, and CI skips nothing.`);
  const findings = await run((count) => Math.ceil(count * scale), seed).catch((error) => [
    never(error.code === 'ERR_ASSERTION' ? 'failed assertions' : 'errors', [error.stack]),
  ]);
  console.log(tabulate(findings));
  process.send({ failures: broken(findings).map((finding) => finding.name) });
}

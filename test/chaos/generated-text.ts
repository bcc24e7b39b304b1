import { seeded } from '../support/seeded.ts';
import { never, noted } from './findings.ts';
import { limitsOf, parsersOf } from './parsers.ts';
import { inWorld } from './trial-world.ts';

const [SMALL, LARGE] = [8_000, 64_000];
/** Eight times the text: linear takes 8 times as long, and quadratic 64. */
const MOST_GROWTH = 24;
/** Below this, a time is mostly noise. */
const NEGLIGIBLE_MS = 40;
const QUICK_MS = 250;

/** Feeds each parser `texts` jumbles of its own syntax, and times it on `patterns` long repetitions. */
export function textTrial({ texts, patterns, seed }) {
  return inWorld({}, async (world) => {
    world.supervisor = await world.supervise();
    const random = seeded(seed);
    const parsers = Object.entries(parsersOf(world));
    const [crashes, slow] = [[], []];
    for (const [name, parser] of parsers) {
      const { pieces } = parser;
      const jumble = (most) =>
        Array.from({ length: Math.ceil(random() * most) }, () => pieces[Math.floor(random() * pieces.length)]).join('');
      const noteCrash = (input) => (error) => void crashes.push(`${name}, ${JSON.stringify(input)}: ${error}`);
      for (let made = 0; made < texts; made++) {
        const text = jumble(60);
        await timed(parser, text).catch(noteCrash(text));
      }
      for (let made = 0; made < patterns; made++) {
        const pattern = { first: jumble(2), repeated: pieces[made] ?? jumble(3), last: jumble(1) };
        const times = await worseThanLinear(parser, pattern).catch(noteCrash(pattern));
        if (times) slow.push(`${name}, ${JSON.stringify(pattern)}: ${times}`);
      }
    }
    return [
      noted('parsers', parsers.length),
      noted('texts for each', texts),
      never('crashes', crashes),
      ...(patterns > 0
        ? [noted('long patterns for each', patterns), never('times worse than linear', slow), await limits(world)]
        : []),
    ];
  });
}

/** A pause to collect garbage can pass for slowness, so it has to show three times. */
async function worseThanLinear(parser, { first, repeated, last }) {
  const timeAt = (size) => timed(parser, first + repeated.repeat(size / repeated.length) + last);
  let [small, large] = [0, 0];
  for (let tries = 0; tries < 3; tries++) {
    large = await timeAt(LARGE);
    if (large < NEGLIGIBLE_MS) return undefined;
    small = await timeAt(SMALL);
    if (large < small * MOST_GROWTH) return undefined;
  }
  return `${small.toFixed(1)} ms for ${SMALL} characters, ${large.toFixed(0)} ms for ${LARGE}`;
}

async function limits(world) {
  const missed = [];
  for (const [name, { says, read, cpuMs = ownCpuMs }] of Object.entries(limitsOf(world))) {
    const from = cpuMs();
    const said = await read();
    const ms = cpuMs() - from;
    if (!said?.includes(says) || ms > QUICK_MS) missed.push(`${name}: ${ms.toFixed(0)} ms, and said ${said}`);
  }
  return never(`limits not refused within ${QUICK_MS} ms`, missed);
}

async function timed({ read, cpuMs = ownCpuMs }, text) {
  const from = cpuMs();
  await read(text);
  return cpuMs() - from;
}

function ownCpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

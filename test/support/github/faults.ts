import { matches } from './traffic.ts';

const SECONDARY_LIMIT = 'You have exceeded a secondary rate limit. Please wait a few minutes before you try again.';

const NAMED = {
  dropped: { wire: 'drop' },
  'landed-then-dropped': { lands: true, wire: 'drop' },
  'landed-then-502': { lands: true, status: 502 },
  'cut-body': { lands: true, wire: 'cut' },
  hang: { wire: 'hang' },
  'secondary-limit': { status: 403, message: SECONDARY_LIMIT, headers: { 'retry-after': '1' } },
  'too-many-requests': { status: 429, message: SECONDARY_LIMIT, headers: { 'retry-after': '1' } },
};
const EVERYDAY = [
  500,
  502,
  'landed-then-dropped',
  'landed-then-502',
  'cut-body',
  'secondary-limit',
  'too-many-requests',
];

/** What a test can do to requests. Patterns are explained in traffic.ts. Each method returns a way to undo it. */
export class Faults {
  #rules = new Set();

  /**
   * Fails the next matching request, or `times` of them (Infinity: until undone). A fault is a status, a name from
   * NAMED, or `{status, headers, message, body, lands}`.
   */
  fail(pattern, fault, { times = 1 } = {}) {
    if (typeof fault === 'string' && !NAMED[fault]) throw new Error(`No fault is named ${fault}`);
    return this.#add('fault', pattern, times, () => fault);
  }

  /** Fails one request in `n`, the same ones for the same seed. */
  failOneIn(n, { seed = 1, faults = EVERYDAY, pattern = '*' } = {}) {
    const random = seeded(seed);
    const pick = () => (random() < 1 / n ? faults[Math.floor(random() * faults.length)] : undefined);
    return this.#add('fault', pattern, Infinity, pick);
  }

  /** Awaits `react(request)` before a matching request takes effect. */
  before(pattern, react, { times = Infinity } = {}) {
    return this.#add('before', pattern, times, react);
  }

  /** Awaits `react(request)` after it has taken effect, and before the client hears of it. */
  after(pattern, react, { times = Infinity } = {}) {
    return this.#add('after', pattern, times, react);
  }

  /** Holds the next matching request: `await gate.reached`, do something, `gate.release()`. */
  pauseAt(pattern, { landed = false } = {}) {
    const gate = {};
    const released = new Promise((resolve) => {
      gate.release = resolve;
    });
    gate.reached = new Promise((resolve) => {
      this.#add(landed ? 'after' : 'before', pattern, 1, (request) => {
        resolve(request);
        return released;
      });
    });
    return gate;
  }

  /** Ends every fault. Hooks stay. */
  heal() {
    for (const rule of this.#rules) if (rule.stage === 'fault') this.#rules.delete(rule);
  }

  faultFor(request) {
    for (const rule of this.#due('fault', request)) {
      const fault = rule.act(request);
      if (fault !== undefined) return typeof fault === 'number' ? { status: fault } : (NAMED[fault] ?? fault);
    }
  }

  async runHooks(stage, request) {
    for (const rule of this.#due(stage, request)) await rule.act(request);
  }

  *#due(stage, request) {
    for (const rule of this.#rules) {
      if (rule.stage !== stage || !matches(rule.pattern, request)) continue;
      if (--rule.times <= 0) this.#rules.delete(rule);
      yield rule;
    }
  }

  #add(stage, pattern, times, act) {
    const rule = { stage, pattern, times, act };
    this.#rules.add(rule);
    return () => void this.#rules.delete(rule);
  }
}

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  };
}

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git } from './github/bare.ts';

/** An instance as a scenario sees it: `name`, `repo`, `workdir`, `stateDir`, `boardRoot`, `agent` and `machine`. */
export class WorldInstance {
  constructor(parts) {
    Object.assign(this, parts);
    this.stateDir = join(this.machine.ccloopHome, 'instances', this.name);
    this.boardRoot = join(this.stateDir, 'board');
  }

  /** Opens an issue with `ai-todo`, and with the label of `kind` if one is given. */
  queue({ kind = undefined, labels = [], ...issue } = {}) {
    return this.repo.open({ ...issue, labels: [...labels, ...(kind ? [`ai-task:${kind}`] : []), 'ai-todo'] });
  }

  /** One `ccloop tick`, which must exit 0. */
  tick(...args) {
    return this.machine.succeed('tick', this.name, ...args);
  }

  /** The same work in this process, at a third of the cost: for ticks that set a scene, or where the CLI is not the point. */
  async pass() {
    const { withStandaloneInstance } = await import('../../src/cli/standalone-instance.ts');
    await withStandaloneInstance(this.machine, this, async (instance) => {
      await instance.tickAndWait();
      if (instance.failure) throw new Error(instance.failure);
    });
  }

  /** Changes keys of its .env; undefined takes one out. */
  set(settings) {
    const path = join(this.stateDir, '.env');
    const kept = textOf(path)
      .split(/(?<=\n)/)
      .filter((line) => !(line.split('=')[0] in settings));
    writeFileSync(`${path}.tmp`, kept.join('') + dotenv(settings), { mode: 0o600 });
    renameSync(`${path}.tmp`, path);
  }

  /** Git in the user's own checkout. */
  git(...args) {
    return git(this.workdir, ...args).trimEnd();
  }

  /** Writes a file in the user's own checkout. */
  write(path, content) {
    mkdirSync(dirname(join(this.workdir, path)), { recursive: true });
    writeFileSync(join(this.workdir, path), content);
  }

  get log() {
    return textOf(join(this.stateDir, 'dispatcher.log'));
  }

  /** The records in runs/, oldest first. */
  get runs() {
    const dir = join(this.stateDir, 'runs');
    const records = existsSync(dir) ? readdirSync(dir).filter((name) => name.endsWith('.json')) : [];
    return records.sort().map((name) => JSON.parse(textOf(join(dir, name))));
  }
}

export function dotenv(settings) {
  const quoted = (value) => {
    if (/^[\w./:@,-]*$/.test(value)) return value;
    const quote = ["'", '"', '`'].find((mark) => !value.includes(mark));
    return quote + value + quote;
  };
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${quoted(String(value))}\n`)
    .join('');
}

function textOf(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

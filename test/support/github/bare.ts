import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Runs git with none of this machine's settings, and returns what it printed. */
export function git(cwd, ...args) {
  const settings = ['-c', 'user.name=Boss', '-c', 'user.email=boss@example.com', '-c', 'maintenance.auto=false'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_GLOBAL: '/dev/null', LC_ALL: 'C' };
  const { status, stdout, stderr } = spawnSync('git', [...settings, ...args], { cwd, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`git ${args.join(' ')} failed in ${cwd}: ${stderr}${stdout}`);
  return stdout;
}

/** A bare repository, as the host and the people who push to it see it. */
export class Bare {
  constructor(dir, defaultBranch) {
    Object.assign(this, { dir, defaultBranch });
    mkdirSync(dir, { recursive: true });
    git(dir, 'init', '--quiet', '--bare', '--template=', `--initial-branch=${defaultBranch}`);
    mkdirSync(join(dir, 'hooks'));
    appendFileSync(join(dir, 'config'), '[receive]\n\tautogc = false\n');
  }

  /** Every reply about a pull request asks this, so it reads the ref's file where there is one. */
  head(branch) {
    const loose = join(this.dir, 'refs/heads', branch);
    try {
      return readFileSync(loose, 'utf8').trim();
    } catch {
      if (!existsSync(join(this.dir, 'packed-refs'))) return undefined;
      return git(this.dir, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`).trim() || undefined;
    }
  }

  commit(branch, files, { message, from }) {
    return this.#inClone(branch, from, (clone) => {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(clone, path)), { recursive: true });
        if (content === null) rmSync(join(clone, path));
        else writeFileSync(join(clone, path), content);
      }
      git(clone, 'add', '--all', '--force');
      git(clone, 'commit', '--quiet', '--allow-empty', '-m', message);
    });
  }

  merge(base, fromDir, branch, { message, squash }) {
    return this.#inClone(base, base, (clone) => {
      git(clone, 'fetch', '--quiet', fromDir, branch);
      git(clone, 'merge', '--no-commit', squash ? '--squash' : '--no-ff', 'FETCH_HEAD');
      git(clone, 'commit', '--quiet', '--allow-empty', '-m', message);
    });
  }

  #inClone(branch, from, change) {
    const clone = mkdtempSync(`${this.dir}-clone-`);
    try {
      const start = [branch, from].find((name) => this.head(name));
      git(clone, 'clone', '--quiet', '--shared', '--template=', ...(start ? ['--branch', start] : []), this.dir, '.');
      change(clone);
      git(clone, 'push', '--quiet', 'origin', `HEAD:refs/heads/${branch}`);
      return this.head(branch);
    } finally {
      rmSync(clone, { recursive: true, force: true });
    }
  }
}

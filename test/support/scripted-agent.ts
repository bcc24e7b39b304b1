// An agent for tests. It follows a script, and speaks Claude Code's stream, Codex's or plain text, as its arguments ask.
//
//   const agent = scriptedAgent(join(dir, 'agent'), [
//     { when: 'Fix the login', nth: 1, steps: [{ commit: 'a.txt' }, { end: 'max-turns' }] },
//     { when: /review/i, steps: [{ final: 'VERDICT: pass' }] },
//     { steps: [{ commit: 'b.txt' }, { final: 'Done.' }] },
//   ]);
//   CLAUDE_CMD = agent.command      or agent.codex, or agent.plain with AGENT_KIND=command
//   agent.calls()                   [{ n, kind, argv, prompt, cwd, env, pid, session, resumed, startedAt, endedAt }]
//   agent.running()                 the live processes of its calls and orphans; a recorded pid may be the sandbox's own
//   agent.script(rules)             replaces the rules for later calls
//   agent.release('go')             ends { waitFor: 'go' }
//   agent.setLoggedIn(false)        what `auth status` and `login status` answer; those are not recorded as calls
//
// The first rule that fits is followed. `when` is text in the prompt, or a RegExp; without it every prompt fits.
// `nth` (a number or a list, from 1) counts the calls whose prompt fits that `when`. `account` asks for that
// CLAUDE_ACCOUNT, and `resumed` for a call that does, or does not, continue a session. With no rule it says "Done.".
//
//   { say }                          says it
//   { shell }                        runs it with sh, as a tool call
//   { write: path, content? }        writes a file; the default content differs from call to call
//   { commit: path, content?, message? }   writes it and commits it
//   { waitFor: path }                waits until the file exists; a relative path is in the agent's own folder
//   { sleep: ms }
//   { echoEnv: NAME }                says NAME=value, and prints it on stderr too
//   { stderr }, { raw }              a line of text on stderr, or on stdout
//   { cost: usd }                    what the run costs (default 0.01)
//   { windows: { fiveHour, weekly } }   reports the use of a subscription, from 0 to 1
//   { deny: tool }                   reports a denied tool
//   { orphan: true }                 leaves a child in a session of its own that holds stdout; see agent.orphans()
//   { ignoreTerm: true }             survives SIGTERM from here on
//   { hang: true }, { hang: 'tool' } falls silent for good, between tool calls or inside one
//   { final, linger? }               ends well with this text; with `linger` the process stays after its result
//   { end: 'max-turns' | 'usage-limit' | 'login-lost' | 'billing' | 'unknown-model' | 'outage' | 'rate-limit' |
//          'stale-session' | 'unknown' | 'crash', resetsAt? }      resetsAt: epoch ms or ISO, an hour from now by default
//                                    `limit` is the usage limit's type, such as seven_day_opus
//
// In any step's text, {{call}} is the call's number and {{env.NAME}} that variable. Steps that run out end with "Done.".
// Whatever waits or hangs exits once the agent's folder is gone, so a finished test leaves no process.
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { processesNaming } from './stragglers.ts';

const PROGRAM = fileURLToPath(new URL('./scripted-agent-program.cjs', import.meta.url));

export function scriptedAgent(dir, rules = []) {
  for (const folder of ['bin', 'calls', 'orphans']) mkdirSync(join(dir, folder), { recursive: true });
  const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
  const launcher = `#!/bin/sh\nexec ${[process.execPath, PROGRAM, dir].map(quoted).join(' ')} "$@"\n`;
  const [command, codex, plain] = ['claude', 'codex', 'agent'].map((name) => join(dir, 'bin', name));
  for (const path of [command, codex, plain]) writeFileSync(path, launcher, { mode: 0o755 });

  const state = { rules, loggedIn: true };
  const save = (change) => {
    const patterns = (_, value) => (value instanceof RegExp ? { source: value.source, flags: value.flags } : value);
    writeFileSync(join(dir, 'script.tmp'), JSON.stringify(Object.assign(state, change), patterns));
    renameSync(join(dir, 'script.tmp'), join(dir, 'script.json'));
  };
  save({});

  return {
    dir,
    /** The folder that holds `claude` and `codex`, to put on a PATH. */
    bin: join(dir, 'bin'),
    command,
    codex,
    plain,
    script: (next) => save({ rules: next }),
    setLoggedIn: (loggedIn) => save({ loggedIn }),
    release: (name) => writeFileSync(resolve(dir, name), ''),
    orphans: () => readdirSync(join(dir, 'orphans')).map(Number),
    running: () => processesNaming(dir),
    calls: () =>
      readdirSync(join(dir, 'calls'))
        .map((name) => JSON.parse(readFileSync(join(dir, 'calls', name), 'utf8')))
        .sort((a, b) => a.n - b.n),
  };
}

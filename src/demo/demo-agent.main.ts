// The demo's stand-in for Claude Code. It speaks the same stream and really edits and commits, but follows a script.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { runProgram, runShell } from '../processes/spawn.ts';
import { readText } from '../storage/files.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../text/time.ts';
import { counted } from '../text/words.ts';
import {
  DEFAULT_RUNS,
  PASSING_REVIEW,
  RESOLUTION,
  SCRIPTED_TASKS,
  type ScriptedRun,
  type Step,
} from './scripted-tasks.ts';

const COST_OF_A_TURN = 0.04;

const [folder = '', pace] = process.argv.slice(2);
const watched = pace === 'watched';
const session_id = randomUUID();
const here = { env: process.env, timeoutMs: MINUTE };
let turns = 0;

if (process.stdin.isTTY) {
  console.log('A real agent would open its own program here, on this conversation. Press Enter to leave.');
  await once(process.stdin, 'data');
  process.exit();
}
const run = chooseRun(await text(process.stdin));
emit({ type: 'system', subtype: 'init', model: 'demo-script' });
emit({ type: 'rate_limit_event', rate_limit_info: { status: 'allowed', unifiedWindows: madeUpUse() } });
for (const step of run.steps) await perform(step);
finish(run);

function chooseRun(prompt: string): ScriptedRun {
  if (prompt.includes('has stopped at conflicts')) return RESOLUTION;
  const id = /<task>\n([\w-]+):/.exec(prompt)?.[1] ?? basename(process.cwd());
  const task = SCRIPTED_TASKS.find((one) => one.id === id);
  const reviewing = prompt.includes('You are an independent reviewer');
  const defaultRun = DEFAULT_RUNS[/This is a code task|Nothing after commit/.test(prompt) ? 'code' : 'report'];
  const runs = (reviewing ? task?.reviews : task?.runs) ?? [];
  const tally = join(folder, `${id}.${reviewing ? 'reviews' : 'runs'}`);
  const before = readText(tally)?.length ?? 0;
  appendFileSync(tally, '.');
  return runs[before] ?? runs.at(-1) ?? (reviewing ? PASSING_REVIEW : defaultRun);
}

async function perform(step: Step): Promise<void> {
  if (!existsSync(folder)) process.exit(1);
  if ('say' in step) {
    emit({ type: 'assistant', message: { content: [{ type: 'text', text: step.say }] } });
  } else if ('read' in step) {
    tool('Read', { file_path: step.read }, counted((readText(step.read) ?? '').split('\n').length - 1, 'line'));
  } else if ('write' in step) {
    writeFileSync(step.write, step.content);
    tool('Write', { file_path: step.write }, `Wrote ${step.write}`);
  } else if ('shell' in step) {
    tool('Bash', { command: step.shell }, (await runShell(step.shell, here)).stdout);
  } else if ('commit' in step) {
    await runProgram('git', ['add', '--all'], here);
    const { stdout } = await runProgram('git', ['commit', '--message', step.commit], here);
    tool('Bash', { command: `git commit -m "${step.commit}"` }, stdout);
  } else if (watched) {
    await browse(step.browse);
  }
}

async function browse(seconds: number): Promise<void> {
  const files = (await runProgram('git', ['ls-files', '*.*'], here)).stdout.trim().split('\n');
  const looks: Step[] = [
    { shell: 'git log --oneline -3' },
    { say: 'I’ll check how the rest of the code does this.' },
    ...files.map((file) => ({ read: file })),
    { shell: 'grep -rc export src' },
  ];
  for (let second = 0; second < seconds; second += 1.5) {
    await perform(looks[turns % looks.length] ?? { say: '…' });
    await sleep(1.5 * SECOND);
  }
}

function tool(name: string, input: object, content: string): void {
  const id = randomUUID();
  emit({ type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } });
  emit({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content }] } });
}

function finish({ result }: ScriptedRun): void {
  const used = { costUSD: turns * COST_OF_A_TURN, inputTokens: turns * 9000, outputTokens: turns * 400 };
  const spent = { type: 'result', num_turns: turns, model_usage_since_last_result: { 'demo-script': used } };
  if (result === 'out of turns') {
    emit({ ...spent, subtype: 'error_max_turns', terminal_reason: 'max_turns', is_error: true });
  } else if (result) {
    emit({ ...spent, subtype: 'success', terminal_reason: 'completed', is_error: false, result: result.text });
    return;
  }
  process.exitCode = 1;
}

function emit(event: { type: string; [field: string]: unknown }): void {
  if (event.type === 'assistant') turns++;
  console.log(JSON.stringify({ ...event, session_id }));
}

function madeUpUse(): object {
  const busier = process.env.CLAUDE_ACCOUNT === 'account-a';
  const window = (utilization: number, resetsIn: number) => ({
    utilization,
    resetsAt: Math.round((Date.now() + resetsIn) / SECOND),
  });
  return { five_hour: window(busier ? 0.62 : 0.27, 2 * HOUR), seven_day: window(busier ? 0.41 : 0.18, 4 * DAY) };
}

// The demo's stand-in for Claude Code. It speaks the same stream and really edits and commits, but follows a script.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { runProgram, runShell } from '../processes/spawn.ts';
import { readText } from '../storage/files.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../text/time.ts';
import { counted } from '../text/words.ts';
import { type Beat, IMPROVISED, PASSING_REVIEW, STORIES, type Take } from './stories.ts';

const COST_OF_A_TURN = 0.04;

const [folder = '', pace] = process.argv.slice(2);
const watched = pace === 'watched';
const session_id = randomUUID();
const here = { env: process.env, timeoutMs: MINUTE };
let turns = 0;

const take = chooseTake(await text(process.stdin));
emit({ type: 'system', subtype: 'init', model: 'demo-script' });
emit({ type: 'rate_limit_event', rate_limit_info: { status: 'allowed', unifiedWindows: madeUpUse() } });
for (const beat of take.beats) await play(beat);
finish(take);

function chooseTake(prompt: string): Take {
  const id = /<task>\n([\w-]+):/.exec(prompt)?.[1];
  const story = STORIES.find((one) => one.id === id);
  const reviewing = prompt.includes('You are an independent reviewer');
  const improvised = IMPROVISED[prompt.includes('This is a code task') ? 'code' : 'report'];
  const takes = (reviewing ? story?.reviews : story?.takes) ?? [];
  const tally = join(folder, `${id}.${reviewing ? 'reviews' : 'takes'}`);
  const before = readText(tally)?.length ?? 0;
  appendFileSync(tally, '.');
  return takes[before] ?? takes.at(-1) ?? (reviewing ? PASSING_REVIEW : improvised);
}

async function play(beat: Beat): Promise<void> {
  if (!existsSync(folder)) process.exit(1);
  if ('say' in beat) {
    emit({ type: 'assistant', message: { content: [{ type: 'text', text: beat.say }] } });
  } else if ('read' in beat) {
    tool('Read', { file_path: beat.read }, counted((readText(beat.read) ?? '').split('\n').length - 1, 'line'));
  } else if ('write' in beat) {
    writeFileSync(beat.write, beat.content);
    tool('Write', { file_path: beat.write }, `Wrote ${beat.write}`);
  } else if ('shell' in beat) {
    tool('Bash', { command: beat.shell }, (await runShell(beat.shell, here)).stdout);
  } else if ('commit' in beat) {
    await runProgram('git', ['add', '--all'], here);
    const { stdout } = await runProgram('git', ['commit', '--message', beat.commit], here);
    tool('Bash', { command: `git commit -m "${beat.commit}"` }, stdout);
  } else if (watched) {
    await ponder(beat.ponder);
  }
}

async function ponder(seconds: number): Promise<void> {
  const files = (await runProgram('git', ['ls-files', '*.*'], here)).stdout.trim().split('\n');
  const looks: Beat[] = [
    { shell: 'git log --oneline -3' },
    { say: 'I’ll check how the rest of the code does this.' },
    ...files.map((file) => ({ read: file })),
    { shell: 'grep -rc export src' },
  ];
  for (let second = 0; second < seconds; second += 1.5) {
    await play(looks[turns % looks.length] ?? { say: '…' });
    await sleep(1.5 * SECOND);
  }
}

function tool(name: string, input: object, content: string): void {
  const id = randomUUID();
  emit({ type: 'assistant', message: { content: [{ type: 'tool_use', id, name, input }] } });
  emit({ type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content }] } });
}

function finish({ ending }: Take): void {
  const used = { costUSD: turns * COST_OF_A_TURN, inputTokens: turns * 9000, outputTokens: turns * 400 };
  const spent = { type: 'result', num_turns: turns, model_usage_since_last_result: { 'demo-script': used } };
  if (ending === 'out of turns') {
    emit({ ...spent, subtype: 'error_max_turns', terminal_reason: 'max_turns', is_error: true });
  } else if (ending) {
    emit({ ...spent, subtype: 'success', terminal_reason: 'completed', is_error: false, result: ending.text });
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

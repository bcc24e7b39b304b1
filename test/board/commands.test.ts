import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MOVES } from '../../src/board/moves.ts';
import { requireTask } from '../../src/board/tasks.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { act, board, CLI, create, review, submitted } from './boards.ts';

const MANUAL = readFileSync(join(import.meta.dirname, '../../docs/board.md'), 'utf8');

function shell(cwd, script) {
  const env = builtEnv(join(cwd, 'home'), { CLI });
  return execFileSync('sh', ['-ec', `ccloop() { node "$CLI" "$@"; }\n${script}`], { cwd, env, encoding: 'utf8' });
}

test("the manual's commands run as printed, and it lists every move", () => {
  const dir = scratch();
  const output = shell(dir, Array.from(MANUAL.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) => block).join('\n'));
  expect(output).toMatch(
    /review T01-hello.*T01-hello is done.*0 faults\ntree unchanged.*writer: claim T02-notes: woken/s,
  );
  expect(readFileSync(join(dir, 'my-board/last-prompt.txt'), 'utf8')).toContain('T02-notes');
  expect(Object.keys(MOVES).filter((action) => !MANUAL.includes(`\`${action}\``))).toEqual([]);
});

test('a task goes round in Chinese, with the fingerprint copied from its card', () => {
  const dir = scratch();
  shell(
    dir,
    `ccloop board create --id T01-hello --title "问候" --work-key demo-hello --required-caps scheduled-task --created-by trae \\
      --complexity L1 --delivery return_result --acceptance "文件可读" --output "output/result.txt" \\
      --evidence "cat output/result.txt" --body "写一句问候。" --board-root b
    ccloop board --board-root b claim --task T01-hello --agent workbuddy --model deepseek-v4-flash
    cd b/tasks/T01-hello; echo 你好 > output/result.txt; echo "[workbuddy/deepseek-v4-flash] 写好了" > PROGRESS.md
    ccloop board transition --task T01-hello --action submit --actor workbuddy --model deepseek-v4-flash \\
      --request-id req-001 --output-ref output/result.txt --evidence-ref cat:output/result.txt --board-root ../..
    printf '验收端: trae/glm-5.2\\n验收结果: PASS\\n合同指纹: %s\\n' "$(sed -n 's/^contract_fingerprint: //p' card.md)" > REVIEW.md
    ccloop board transition --task T01-hello --action review --actor trae --model glm-5.2 --request-id req-002 \\
      --result pass --issues 0 --board-root ../..`,
  );
  expect(JSON.parse(readFileSync(join(dir, 'b/tasks/T01-hello/status.json'), 'utf8')).status).toBe('done');
});

test("next gives a command that runs, from a folder of any name, and the delegator's results", async () => {
  const dir = scratch();
  const root = join(dir, "it's $HOME");
  await submitted(root, 'T0');
  await review(root, 'T0', 'codex', 'pass');
  await create(root, 'T1');
  const next = JSON.parse((await board(root, ['next', '--agent', 'trae', '--model', 'glm-5.2', '--json'])).stdout);
  expect(next).toMatchObject({ step: 'claim', task: 'T1', results: [{ task: 'T0', executor: 'workbuddy' }] });
  shell(dir, next.command);
  expect(requireTask(root, 'T1').state.executor.name).toBe('trae');
  const asAnother = await board(root, ['next', '--agent', 'trae', '--model', 'glm-4']);
  expect(asAnother.stdout).toContain('submit as glm-5.2, the model that claimed it');
});

test('sweep, list and refusals, as a user sees them', async () => {
  const root = scratch();
  await create(root, 'T1', { title: 'red \u001b[31malert' });
  await create(root, 'T2', { dependsOn: ['T1'] });
  await act(root, 'T1', 'claim', 'trae', {}, { now: 0 });
  expect((await board(root, ['sweep'])).stdout).toBe('T1 expired, and is open.\n');
  expect((await board(root, ['list'])).stdout).toMatch(/T1 +open +L1 +red alert\nT2 .*needs T1, which is open/);
  const claim = ['claim', '--agent', 'trae', '--model', 'glm-5.2', '--task'];
  expect((await board(root, [...claim, 'T2'])).code).toBe(4);
  expect(await board(root, [...claim, 'T1', '--lease-hours', '0'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('leaseHours'),
  });
  expect(await board(join(root, 'typo'), ['audit'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no board at'),
  });
});

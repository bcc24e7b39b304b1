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

test("ai-task-board's example life cycle, and the commands of its skill file, run with their own flags", () => {
  const dir = scratch();
  const output = shell(
    dir,
    `export CCLOOP_BOARD_ROOT=$PWD/b
    new() { ccloop board create --title 报告 --required-caps scheduled-task --created-by trae --delivery return_result \\
      --acceptance 可读 --output report.md --evidence "wc -w report.md" --body 写一份报告。 "$@"; }
    new --id T01-demo --work-key analytics-demo --complexity L2 --project demo --priority high
    ccloop board next --context patrol --agent workbuddy --model deepseek-v4-flash
    ccloop board claim --task T01-demo --agent workbuddy --model deepseek-v4-flash
    echo 报告 > report.md; echo 执行端：workbuddy/deepseek-v4-flash > b/tasks/T01-demo/PROGRESS.md
    ccloop board transition --task T01-demo --action submit --actor workbuddy --model deepseek-v4-flash \\
      --request-id req-001 --output-ref report.md --evidence-ref "wc -w report.md"
    printf '验收端: trae/glm-5.2\\n验收结果: PASS\\n%s\\n问题数: 0\\n' "$(grep contract_f b/tasks/T01-demo/card.md)" > b/tasks/T01-demo/REVIEW.md
    ccloop board transition --task T01-demo --action review --actor trae --model glm-5.2 --request-id req-002 --result pass --issues 0
    ccloop board audit --repeat 1
    ccloop board transition --task T01-demo --action archive --actor user --model human --request-id req-003 --approval-evidence 同意

    new --id T02 --work-key next --follow-up-of T01-demo --type decision --depends-on ''
    new --id T03 --work-key next --continuation-of T02
    ccloop board transition --task T02 --action activate --actor user --model human --request-id a --approval-evidence 同意
    ccloop board next --context interactive --agent codex --model gpt-5
    ccloop board transition --task T02 --action authorize-reviewer --actor user --model human --request-id b --reviewer trae \\
      --reviewer-model glm-5.2 --reviewer-family glm --requested-max-level L3 --scope independent-technical-review --one-time \\
      --reason 没有别人 --approval-evidence 同意
    printf '#!/bin/sh\\necho "$*" > ../args; node "$CLI" board claim --task T02 --agent codex --model gpt-5' > app; chmod +x app
    export CODEX_CLI=$PWD/app; echo 任务包 > pack.md
    ccloop board wake wake --urgent --mode execute --channel codex --task T02 --prompt-file pack.md --target-model gpt-5
    ccloop board transition --task T02 --action requeue --to-dlq --actor codex --model gpt-5 --request-id c
    ccloop board transition --task T02 --action recover
    ccloop board reconcile-history --task T02 --recover
    ccloop board setup --agent trae
    ccloop board maintenance --apply`,
  );
  expect(output).toMatch(
    /claim T01-demo.*T02 is awaiting_user_approval.*T02 exists already.*idle.*liveness_observed=true/s,
  );
  expect(output).toMatch(/You are trae.*2 tasks, 1 archived, 1 dlq\n.* 0 faults/s);
  expect(readFileSync(join(dir, 'args'), 'utf8')).toMatch(/-m gpt-5 You are codex.*任务包/s);
  const { contract, trail } = requireTask(join(dir, 'b'), 'T01-demo');
  expect([contract.project, trail.at(-1).params.approvalEvidence]).toEqual(['demo', '同意']);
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

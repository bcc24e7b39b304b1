import { expect, test } from 'vitest';
import { withChoice } from '../../src/config/agent-config.ts';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';
import { blamingChoice, choiceProblem } from '../../src/workflow/model-choice.ts';
import { ineligibility } from '../../src/workflow/reviewers.ts';

const result = (kind, more = {}) => ({ kind, detail: kind, spend: NO_SPEND, ...more });

test.for([
  [{ model: 'opus[1m]', effort: 'xhigh' }, false],
  [{ model: 'us.anthropic/claude-opus-5:0' }, false],
  [{ model: '--help' }, true],
  [{ model: '' }, true],
  [{ model: 'two words' }, true],
  [{ effort: 'hihg' }, true],
])('%j is wrong: %s', ([choice, isWrong]) => expect(choiceProblem(choice) !== undefined).toBe(isWrong));

test.for([
  [{ model: 'opsu' }, 'unknown-model', '', 'wrong-choice'],
  [{ model: 'mine' }, 'login-lost', "403: no access to 'mine'.", 'wrong-choice'],
  [{ effort: 'max' }, 'bad-command', "unknown option '--effort'", 'wrong-choice'],
  [{ model: 'opus', effort: 'max' }, 'login-lost', 'Please run /login', 'login-lost'],
  [{ model: 'opus' }, 'usage-limit', 'the limit of opus', 'usage-limit'],
  [{}, 'unknown-model', '', 'unknown-model'],
])('with %j, %s (%s) counts as %s', ([choice, kind, detail, counted]) => {
  expect(blamingChoice(choice, result(kind, { detail })).kind).toBe(counted);
});

test("a task's model wins over one in AGENT_ARGS", () => {
  const author = { model: 'haiku', extraArgs: ['--model', 'sonnet', '--effort=low', '-v'] };
  expect(withChoice(author, { model: 'opus' })).toMatchObject({ model: 'opus', extraArgs: ['--effort=low', '-v'] });
  expect(withChoice(author, {})).toMatchObject(author);
});

test.for([
  [[], false],
  [['gpt-6'], true],
  [['gpt-6', 'claude-opus-5'], false],
])('a Claude reviewer of L3 work by %j, whose settings say sonnet, is independent: %s', ([ran, independent]) => {
  const [author, reviewer] = ['a', 'b'].map((name) => ({ name, model: 'sonnet', level: 'L4' }));
  expect(ineligibility(author, reviewer, 'L3', ran) === undefined).toBe(independent);
});

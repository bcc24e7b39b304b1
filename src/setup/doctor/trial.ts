import { Instance } from '../../instances/instance.ts';
import { PlainHost } from '../../instances/plain-host.ts';
import type { Environment } from '../../processes/spawn.ts';
import { tail } from '../../text/words.ts';
import { attempt, type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';
import { tryBase } from './try-base.ts';

/** `env` is what a supervisor would start with. */
export async function checkByTrial(
  checked: CheckedInstance,
  env: Environment,
  hasFailures: boolean,
): Promise<Finding[]> {
  if (hasFailures) return [warn('trial', 'Setup and tests were not tried.', 'Fix the failures above first.')];
  const host = new PlainHost(
    env,
    () => checked.config,
    () => {},
  );
  const instance = new Instance({ name: checked.name, stateDir: checked.stateDir }, host);
  return attempt('trial', 'Fix it, then run doctor again.', async () => {
    const { base, results } = await tryBase(await instance.contextAfterFetch());
    if (results.length === 0)
      return [
        warn('trial', `${base} can be checked out, but there are no tests to run.`, 'Set TEST_COMMAND in the policy.'),
      ];
    return results.map(({ setting, passed, output }) =>
      passed
        ? ok('trial', `${setting} passes on ${base}`)
        : fail(
            'trial',
            `${setting} fails on ${base}: ${tail(output.trim(), 600) || 'it printed nothing'}`,
            `Fix ${setting}, or ${base} itself.`,
          ),
    );
  }).finally(() => instance.close());
}

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { restoreLogin, Uncovered } from '../agents/login-folder.ts';
import { readAssignments } from '../config/env-file.ts';
import type { InstanceContext } from '../instances/context.ts';
import type { Environment } from '../processes/spawn.ts';
import type { Access, Confined, Program } from '../sandbox/access.ts';
import { realOf } from '../sandbox/links.ts';
import { readLossyText } from '../storage/files.ts';
import { readStored, writeStored } from '../storage/stored.ts';
import { type AgentResult, isAccountFailure } from '../workflow/agent-result.ts';
import type { Call } from './call-agent.ts';
import { sandboxHints, throwIfNeverStarted } from './sandbox-trouble.ts';

const LoginRecord = z.object({ uncovered: Uncovered });

/** Puts an agent in the sandbox, with its task's folder, its login and the user's settings for it. */
export function confineAgent(
  { sandbox, workspace }: Pick<InstanceContext, 'sandbox' | 'workspace'>,
  call: Omit<Call, 'lease' | 'prompt' | 'limits'> & { isAttached?: boolean },
  program: Program,
): Confined & { sessionFolder?: string } {
  const { agentConfig, dir, cwd, resume } = call;
  const folders: Access = call.answerOnly ? { write: [cwd], read: [] } : workspace.accessTo(cwd);
  const { sessionFiles, loadsEnvFiles } = agentConfig.agent;
  if (!sandbox.options.isOn) {
    const env = { ...(loadsEnvFiles && blankSettings(sandbox.options.stateDir)), ...program.env };
    return { ...sandbox.confine({ ...program, env }, folders), sessionFolder: sessionFiles?.folder(env, undefined) };
  }

  const privateDir = folders.privateDir ?? throwAwayHome(dir);
  mkdirSync(privateDir, { recursive: true, mode: 0o700 });
  const placement = {
    env: program.env,
    home: sandbox.view.home,
    privateDir: realOf(privateDir),
    resume,
    attachedIn: call.isAttached ? cwd : undefined,
  };
  const { env, programs, uncovered, ...needs } = agentConfig.agent.needs(placement, program.argv);
  if (uncovered.length > 0) writeStored(loginRecord(dir), { uncovered });
  const confined = sandbox.confine(
    { ...program, env: { ...program.env, ...env } },
    {
      ...folders,
      ...needs,
      rules: [...(folders.rules ?? []), ...needs.rules],
      read: [...folders.read, ...call.readableDirs],
      commands: [[...agentConfig.command, ...agentConfig.extraArgs], ...programs.map((each) => [each])],
      privateDir,
      online: true,
    },
  );
  return { ...confined, sessionFolder: sessionFiles?.folder(program.env, placement.privateDir) };
}

/** Tidies up after the agent in `dir`, and adds to its result where the sandbox may have stood in its way. */
export function afterSandbox(context: InstanceContext, dir: string, result: AgentResult): AgentResult {
  const { uncovered = [] } = readStored(loginRecord(dir), LoginRecord) ?? {};
  const suffix = `.set-aside-${Date.now()}`;
  for (const path of restoreLogin(uncovered, suffix)) {
    context.log('warn', `${path} changed during a run, and was put back. What was there now ends in ${suffix}.`);
  }
  for (const path of [loginRecord(dir), throwAwayHome(dir)]) rmSync(path, { recursive: true, force: true });
  if (result.kind !== 'completed') throwIfNeverStarted(context, dir);

  const hints = sandboxHints(context, dir);
  if (hints.length === 0) return result;
  // An account's failure is shown by its detail alone.
  const detail = isAccountFailure(result) ? `${result.detail} (${hints[0]})` : result.detail;
  return { ...result, detail, sandboxHints: hints };
}

/** A variable that is set, even to nothing, is not loaded from a file. */
function blankSettings(stateDir: string): Environment {
  const file = join(stateDir, '.env');
  return Object.fromEntries(readAssignments(file, readLossyText(file) ?? '').map(({ key }) => [key, '']));
}

function loginRecord(dir: string): string {
  return join(dir, 'login.json');
}

function throwAwayHome(dir: string): string {
  return join(dir, 'private');
}

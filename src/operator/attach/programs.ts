// What a person gets in a task's folder.

import { existsSync } from 'node:fs';
import { withChoice } from '../../config/agent-config.ts';
import type { InstanceContext } from '../../instances/context.ts';
import { environmentFor, settingsFor } from '../../runs/call-agent.ts';
import { confineAgent } from '../../runs/confine-agent.ts';
import { confineCommand } from '../../runs/start-command.ts';
import type { Confined } from '../../sandbox/access.ts';
import { shellWord } from '../../text/shell-word.ts';
import type { LocalState } from '../../workflow/local-state.ts';
import { choiceProblem } from '../../workflow/model-choice.ts';
import type { Task } from '../../workflow/task.ts';

type Conversation = NonNullable<LocalState['conversation']>;

/** Nothing if the agent has no interactive program, or the conversation was another agent's. */
export function agentProgram(
  context: InstanceContext,
  task: Task,
  dir: string,
  conversation: Conversation,
): Confined | undefined {
  const agentConfig = withChoice(context.author, choiceProblem(task) ? undefined : task);
  const { kind, interactive } = agentConfig.agent;
  if (!interactive || conversation.agent !== kind) return undefined;
  const [cwd, resume] = [context.workspace.folderOf(task.id), conversation.id];
  const argv = interactive({ ...settingsFor(context, agentConfig), cwd, resume });
  const call = { agentConfig, dir, cwd, resume, readableDirs: [], isAttached: true };
  return confineAgent(context, call, { argv, cwd, env: environmentFor(context, kind, conversation.account) });
}

export function shellProgram(context: InstanceContext, task: string): Confined {
  const shells = [context.host.env.SHELL, '/bin/bash'].filter((shell) => shell !== undefined);
  // The sandbox may not show the person's own shell.
  const tries = shells.filter(existsSync).map((shell) => `[ -x ${shellWord(shell)} ] && exec ${shellWord(shell)}`);
  return confineCommand(context, [...tries, 'exec /bin/sh'].join('; '), context.workspace.folderOf(task), {
    CCLOOP_TASK: task,
  });
}

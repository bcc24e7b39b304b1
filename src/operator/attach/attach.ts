// From a task in any state to a person at work in its folder, and back to a held task.
import type { AccountLease } from '../../accounts/availability.ts';
import { reserve } from '../../accounts/reservation.ts';
import type { InstanceContext } from '../../instances/context.ts';
import { requireScript, startInTerminal } from '../../runner/in-terminal.ts';
import { lockTask, saveAttached, takeFolderBack } from '../../runs/attached.ts';
import { runDir } from '../../runs/run-store.ts';
import { Refusal } from '../../text/errors.ts';
import type { Situation } from '../../workflow/step.ts';
import { openFolder } from './open-folder.ts';
import { agentProgram, shellProgram } from './programs.ts';

export interface AttachRequest {
  task: string;
  wantsShell: boolean;
  /** Stops its agent and holds it, by whichever process drives the instance. */
  hold(): Promise<Situation>;
  say(text: string): void;
  /** Called just before the program starts. Settles if the terminal goes away. */
  watchTerminal(): Promise<void>;
}

export async function attach(context: InstanceContext, request: AttachRequest): Promise<Situation> {
  const { stateDir } = context;
  const { task, say } = request;
  const script = requireScript(context.host.env);
  const fault = await context.sandbox.fault();
  if (fault) throw new Refusal('The sandbox does not work here. See: ccloop doctor');
  const lock = await lockTask(stateDir, task);
  if (!lock) throw new Refusal('Someone is attached to it already.');
  let lease: AccountLease | undefined;
  try {
    await takeFolderBack(context, task);
    const held = await holdWithAccount(context, request);
    const { situation } = held;
    lease = held.lease;
    const attached = await openFolder(context, situation);
    const dir = runDir(stateDir, attached.id);
    const { conversation } = situation.localState;
    const agent = lease && conversation && agentProgram(context, situation.task, dir, conversation);
    if (!agent) {
      await lease?.lock?.release();
      if (!request.wantsShell) say('Its agent has no conversation that can be opened, so this is a shell.');
    }
    say(
      `${situation.task.ref} is held. You are in ${context.workspace.folderOf(task)}. Leave the ${agent ? 'agent' : 'shell'} when you are done.`,
    );
    const gone = request.watchTerminal();
    const { identity, tag, exited } = await startInTerminal(script, dir, agent || shellProgram(context, task));
    saveAttached(stateDir, task, { ...attached, program: { identity, tag } });
    if (agent) await lease?.lock?.handTo({ identity, tag });
    await Promise.race([exited, gone]);
    return situation;
  } finally {
    try {
      await takeFolderBack(context, task);
    } finally {
      await lease?.lock?.release();
      await lock.release();
    }
  }
}

/** The account is reserved first, or the next task in the queue would take it as soon as this one's agent has stopped. */
async function holdWithAccount(
  context: InstanceContext,
  { task, wantsShell, hold, say }: AttachRequest,
): Promise<{ situation: Situation; lease?: AccountLease }> {
  const { kind, interactive } = context.author.agent;
  const live = context.runs.unfinished().find((run) => run.task.id === task && run.role === 'author');
  const account = live?.agent?.account ?? context.localStates.read(task)?.conversation?.account;
  if (wantsShell || !interactive || !account) return { situation: await hold() };
  const reservation = await reserve(context, kind, account, task);
  try {
    const situation = await hold();
    const lease = await reservation.take((holder) =>
      say(
        `${account} is in use by ${holder}, and is yours next. Ctrl-C leaves the task held; --shell needs no account.`,
      ),
    );
    return { situation, lease };
  } finally {
    await reservation.end();
  }
}

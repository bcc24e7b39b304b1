import { relative } from 'node:path';
import { readText } from '../storage/files.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import { withLineFeeds } from '../text/fences.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Settings } from './settings.ts';

const LARGEST_MB = 1;

interface Project {
  settings: Settings;
  workspace: Workspace;
}

/** Like the policy, `PROMPT_APPEND_FILE` comes from the default branch if it is there, and never from a task's folder. */
export async function readPromptFile({ settings, workspace }: Project): Promise<string | undefined> {
  const { PROMPT_APPEND_FILE: file, WORKDIR } = settings;
  if (!file) return undefined;
  const inWorkdir = relative(WORKDIR, file);
  const committed = inWorkdir.startsWith('../') ? undefined : await workspace.readOnDefaultBranch(inWorkdir);
  const text = committed ?? readText(file, LARGEST_MB);
  if (text === undefined) throw new Refusal(`${file} does not exist. Create it, or correct the setting.`);
  if (Buffer.byteLength(text) > LARGEST_MB * 2 ** 20)
    throw new Refusal(`${file} is over ${LARGEST_MB} MB. Shorten it.`);
  return withLineFeeds(text);
}

/** Why no agent may start: it would work without the project's rules. */
export async function promptFileProblem(project: Project): Promise<string | undefined> {
  try {
    await readPromptFile(project);
    return undefined;
  } catch (error) {
    return `PROMPT_APPEND_FILE cannot be read: ${messageOf(error)}`;
  }
}

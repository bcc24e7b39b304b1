import type { InstanceContext } from '../../instances/context.ts';
import { Refusal } from '../../text/errors.ts';
import { withLineFeeds } from '../../text/fences.ts';
import { head, paragraphs } from '../../text/words.ts';
import type { Run } from '../../workflow/run.ts';
import { quoted } from './sections.ts';

const LONGEST_TEMPLATE = 8000;

/** Where Gitea and GitHub look, in that order. A folder of several templates has no default. */
const FOLDERS = ['.gitea/', '.github/', '', 'docs/'];
const NAME = /^(?:\.gitea\/|\.github\/|docs\/)?pull_request_template(?:\.md|\.txt)?$/i;

export async function readPullTemplate({ workspace, log }: InstanceContext): Promise<string | undefined> {
  const paths = (await workspace.listOnDefaultBranch(FOLDERS)).filter((path) => NAME.test(path));
  const [path] = FOLDERS.flatMap((folder) => paths.filter((each) => each.replace(/[^/]+$/, '') === folder));
  try {
    const text = path && (await workspace.readOnDefaultBranch(path));
    return text ? head(withLineFeeds(text).trim(), LONGEST_TEMPLATE) : undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    log('warn', `The pull request template is not used: ${error.message}`);
    return undefined;
  }
}

/** What the agent needs to propose a text that fits the project and is up to date. */
export function pullGuidance({ template, proposal }: Run): string[] {
  const earlier = paragraphs(proposal?.title, proposal?.body);
  return [
    template
      ? quoted('template', 'Fill in this template as the body. Keep its headings, and tick only what is true', template)
      : '',
    earlier &&
      quoted(
        'proposal',
        'What you proposed before. If it no longer describes the whole branch, propose it anew',
        earlier,
      ),
  ];
}

import { paragraphs } from '../../text/words.ts';
import type { Corrections } from '../../workflow/corrections.ts';
import type { Run } from '../../workflow/run.ts';
import { rewriteInstructions } from './instructions.ts';
import { quotedComment, section } from './sections.ts';

const STOPPED =
  'You were stopped so that you can read this. It overrides what you were told before. The checkout is as you left it, and your last command may be half done.';
const GO_ON = 'Then go on with the task, and end as you were told to.';

/** Only the new messages, unless the conversation may lack what came before. A person's words never come first, where `/clear` would be a command. */
export function correctionPrompt(run: Run, corrections: Corrections, firstPrompt: () => string): string {
  const { messages, read, hasPrompt } = corrections;
  const continues = run.resumes !== undefined && hasPrompt;
  return paragraphs(
    continues ? '' : firstPrompt(),
    section(
      'A message for you',
      STOPPED,
      ...messages.slice(continues ? read : 0).map(quotedComment),
      run.branch &&
        run.place &&
        `Nothing after commit ${run.place.commit} is published. Delete the files and drop the commits that no longer apply: use \`git reset\`, not a revert.`,
      run.mayRewrite ? rewriteInstructions(run.terms.base) : '',
      GO_ON,
    ),
  );
}

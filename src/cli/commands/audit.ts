import { auditBoard, type BoardAudit } from '../../board/audit.ts';
import { isBoard } from '../../board/layout.ts';
import type { InstanceEntry } from '../../config/registry.ts';
import { loadSettings } from '../../config/settings.ts';
import { auditLedger } from '../../ledger/instance-ledger.ts';
import { messageOf, Refusal } from '../../text/errors.ts';
import { plainText } from '../../text/terminal-text.ts';
import { counted } from '../../text/words.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { describeAudit } from './board/maintenance.ts';

interface InstanceAudit {
  instance: string;
  events: number;
  faults: string[];
  board?: BoardAudit;
}

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'every instance if left out')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop audit', 'ccloop audit shop --json'))
    .action((name, { json }) => {
      const audits = chooseInstances(context, name).map((entry) => auditInstance(entry, context));
      if (audits.length === 0)
        throw new Refusal('There is no instance yet. For a board alone, run: ccloop board audit');
      if (json) printJson(context, audits);
      else context.print(plainText(audits.flatMap(describe).join('\n')));
      const failed = audits.filter(({ faults, board }) => faults.length > 0 || board?.faults.length);
      if (failed.length > 0) {
        const names = failed.map(({ instance }) => instance).join(', ');
        throw new Error(`The audit failed for ${names}. Undo the changes that it names, or restore those files.`);
      }
    });
};

function auditInstance({ name, stateDir }: InstanceEntry, { env }: Context): InstanceAudit {
  const audit: InstanceAudit = { instance: name, ...auditLedger(stateDir) };
  try {
    const root = loadSettings(stateDir, env).settings.BOARD_ROOT;
    if (root !== undefined && !isBoard(root)) audit.faults.push(`there is no board at ${root}`);
    else if (root !== undefined) audit.board = auditBoard(root, Date.now());
  } catch (error) {
    audit.faults.push(`its board, if it has one, was not checked: ${messageOf(error)}`);
  }
  return audit;
}

function describe({ instance, events, faults, board }: InstanceAudit): string[] {
  return [
    `${instance}: ${counted(events, 'event')} verified, ${counted(faults.length, 'fault')}`,
    ...faults.map((fault) => `  FAULT ${fault}`),
    ...(board ? describeAudit(board).map((line) => `  board: ${line}`) : []),
  ];
}

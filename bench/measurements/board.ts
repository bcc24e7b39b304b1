import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { renderCard, renderContract } from '../../src/board/contract.ts';
import { CARD, CONTRACT, changesFile, STATUS, taskDir } from '../../src/board/layout.ts';
import { advance, renderStatus } from '../../src/board/tasks.ts';
import { eventAfter, NO_EVENTS, sha256 } from '../../src/ledger/chain.ts';
import { EVENTS } from '../../src/ledger/ledger.ts';
import { create } from '../../test/board/boards.ts';
import { amount, atMost } from '../figures.ts';
import { BARE_NODE, CLI, race } from '../meters.ts';

export async function* board({ world, quick }) {
  const many = quick ? 1000 : 10_000;
  const claims = [];
  for (const count of [100, many]) {
    const root = join(world.root, `board-${count}`);
    await fill(root, count);
    const claim = [CLI, 'board', 'claim', '--board-root', root, '--agent', 'trae', '--model', 'glm-5.2'];
    claims.push((round) => [...claim, '--task', `T${round}`]);
  }

  const [node, small, large] = await race([BARE_NODE, ...claims], world.env, quick ? 9 : 31);
  const what = `Board claim at ${many} tasks`;
  yield atMost(1.5, '×', `${what}, against 100`, large / small, `${amount(large, 'ms')} and ${amount(small, 'ms')}`);
  yield atMost(5.4, '× Node', what, large / node, `Node ${amount(node, 'ms')}`);
}

/** The first task is really created. The rest get the same files with no lock and no fsync, which saves a minute. */
async function fill(root, count) {
  const { task: first } = await create(root, 'T0');
  for (let n = 1; n < count; n++) {
    const contract = { ...first.contract, id: `T${n}`, workKey: `T${n}` };
    const [dir, card] = [taskDir(root, contract.id), renderCard(contract)];
    const entry = { ...first.trail[0], params: contract, facts: { card: sha256(card) } };
    const event = eventAfter(NO_EVENTS, first.createdAt, entry);
    mkdirSync(dir);
    writeFileSync(join(dir, CARD), card);
    writeFileSync(join(dir, CONTRACT), renderContract(contract));
    writeFileSync(join(dir, EVENTS), `${JSON.stringify(event)}\n`);
    writeFileSync(join(dir, STATUS), renderStatus(advance(undefined, dir, event)));
    writeFileSync(changesFile(root), `${contract.id}\n`, { flag: 'a' });
  }
}

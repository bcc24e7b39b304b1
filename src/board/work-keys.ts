// Each key's file lists the tasks that may be active under it, so no create has to read the whole board.
// The caller holds the board's lock.
import { join } from 'node:path';
import { sha256 } from '../ledger/chain.ts';
import { readLossyText, writeText } from '../storage/files.ts';
import { workKeysDir } from './layout.ts';
import { isUnfinished } from './state.ts';
import { readTask } from './tasks.ts';

export function activeUnder(root: string, workKey: string): string[] {
  return (readLossyText(fileOf(root, workKey))?.split('\n') ?? []).filter((id) => {
    const reading = id ? readTask(root, id) : undefined;
    return reading && (!reading.task || isUnfinished(reading.task.state));
  });
}

export function addUnder(root: string, workKey: string, id: string): void {
  writeText(fileOf(root, workKey), [...activeUnder(root, workKey), id].join('\n'));
}

function fileOf(root: string, workKey: string): string {
  return join(workKeysDir(root), sha256(normalKey(workKey)));
}

export function normalKey(workKey: string): string {
  return workKey.normalize('NFKC').toLowerCase();
}

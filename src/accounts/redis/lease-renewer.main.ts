// Started by renewed-lease.ts, which sends its requests over the IPC channel and waits for a yes or no to each.
import { LeaseRenewer, RenewalRequest } from './lease-renewer.ts';

let renewer: LeaseRenewer | undefined;

process.on('message', async (message) => {
  const { entry, holders } = RenewalRequest.parse(message);
  if (!renewer) {
    renewer = new LeaseRenewer(entry, holders);
    void renewer.watch().then(() => process.exit());
  }
  // The callback takes the error if the parent has died, which changes nothing here.
  process.send?.(await renewer.keepFor(holders), undefined, undefined, () => {});
});

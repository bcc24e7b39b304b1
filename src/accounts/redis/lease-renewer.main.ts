// Started by kept-lease.ts, which sends its orders over the IPC channel and waits for a yes or no to each.
import { LeaseRenewer, Order } from './lease-renewer.ts';

let keeper: LeaseRenewer | undefined;

process.on('message', async (message) => {
  const { terms, charge } = Order.parse(message);
  if (!keeper) {
    keeper = new LeaseRenewer(terms, charge);
    void keeper.watch().then(() => process.exit());
  }
  // The callback takes the error if the parent has died, which changes nothing here.
  process.send?.(await keeper.keepFor(charge), undefined, undefined, () => {});
});

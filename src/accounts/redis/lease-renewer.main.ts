// Started by kept-lease.ts, which sends its orders over the IPC channel and waits for a yes or no to each.
import { Keeper, Order } from './lease-renewer.ts';

let keeper: Keeper | undefined;

process.on('message', async (message) => {
  const { terms, charge } = Order.parse(message);
  if (!keeper) {
    keeper = new Keeper(terms, charge);
    void keeper.watch().then(() => process.exit());
  }
  // The callback takes the error if the parent has died, which changes nothing here.
  process.send?.(await keeper.keepFor(charge), undefined, undefined, () => {});
});

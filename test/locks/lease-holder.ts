// Stands in for a supervisor: takes an account, hands it to a runner if given one, says so, and waits to be killed.
import { openAccounts } from '../../src/accounts/store.ts';

const { place, runner } = JSON.parse(process.argv[2]);
const lease = await (await openAccounts(place, process.env)).acquire('work', { instance: 'other', task: '9' });
if (runner) await lease.handTo(runner);
console.log('held');
setTimeout(() => {}, 120_000);

// read-attachment FILE, in an empty folder. Its type and text go into `text.json` there, because some libraries print
// to stdout. The last line on stderr is the cause of a failure.
import { readFileSync, writeFileSync } from 'node:fs';
import { messageOf } from '../text/errors.ts';
import { readAttachment } from './readers.ts';

function fail(error: unknown): never {
  console.error(messageOf(error));
  process.exit(1);
}

// The libraries run workers, whose failures no promise carries.
process.on('uncaughtException', fail);

const [path = ''] = process.argv.slice(2);
writeFileSync('text.json', JSON.stringify(await readAttachment(readFileSync(path), process.cwd()).catch(fail)));
process.exit(0);

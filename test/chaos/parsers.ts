import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { agentOf } from '../../src/agents/registry.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { readConfirmation } from '../../src/reports/confirmation.ts';
import { readReport } from '../../src/reports/report.ts';
import { filterOutbound } from '../../src/secrets/outbound.ts';
import { listFolder } from '../../src/storage/files.ts';
import { LARGEST_REQUEST } from '../../src/supervisor/framing.ts';
import { socketPath } from '../../src/supervisor/socket-path.ts';
import { findBlocks } from '../../src/text/blocks.ts';
import { sentencesOf } from '../../src/text/requests/requests.ts';
import { splitMarkdown } from '../../src/text/split.ts';
import { plainText } from '../../src/text/terminal-text.ts';
import { readEvent } from '../../src/trackers/forge/events.ts';

const words = (text) => text.split('¦');
const ANY = words('\n¦\r\n¦ ¦\t¦"¦\'¦\\¦a¦1¦:¦=¦,¦.¦/¦-¦[¦]¦{¦}¦(¦)¦😀¦结论¦\ud800¦\x1b[¦\x1b]');
const MARKDOWN = [
  ...ANY,
  ...words(
    '`¦```¦~~~¦>¦|¦@¦*¦_¦#¦## ¦- [x] 1. ¦```markdown\n¦```mermaid\ngraph TD\n¦ --> ¦<!--¦-->¦<!-- ccloop:event ',
  ),
  ...words('<!-- ccloop:follow-ups ¦## Suggested follow-up issues\n¦create follow-ups¦不¦password¦/home/ann¦https://'),
];
const DOTENV = [...ANY, ...words('A=¦\nA=¦\nA=1\n¦\nCLAUDE_CMD=¦\nTRUSTED_USERS=¦export ¦$A¦${¦$¦:-¦#¦＝¦“¦~¦%¦\\\n')];
const RPC = [...ANY, ...words('{"jsonrpc":"2.0","id":1,¦"method":"snapshot"¦"method":"act"¦,"params":¦null¦}\n¦{}')];
const SOUND_DOTENV = 'WORKER_ID=a\nWORKDIR=/nowhere\nREPO=acme/app\n';
const FOLLOW_UPS = [1, 2].map(() => ({ title: 't', kind: 'code', body: '' }));

/** Each is `{pieces, read}`: what its texts are made of, and a function that throws only if the parser crashed. */
export function parsersOf(world) {
  return {
    blocks: { pieces: MARKDOWN, read: (text) => [findBlocks(text, 'follow-ups'), readEvent(text)] },
    reports: { pieces: MARKDOWN, read: readReport },
    confirmations: { pieces: MARKDOWN, read: (text) => readConfirmation(text, FOLLOW_UPS) },
    comments: { pieces: [...MARKDOWN, ...words('@dev¦ cc ¦good ¦可以¦/test')], read: (text) => sentencesOf(text) },
    'outbound text': { pieces: MARKDOWN, read: (text) => filterOutbound(text, { secrets: [], localRoots: ['/srv'] }) },
    'long comments': { pieces: MARKDOWN, read: (text) => splitMarkdown(text, 4000) },
    'terminal text': { pieces: ANY, read: plainText },
    'claude streams': stream('claude'),
    'codex streams': stream('codex'),
    'command streams': stream('command'),
    '.env': { pieces: DOTENV, read: (text) => refusalOfDotenv(world, text) },
    socket: { pieces: RPC, read: (text) => askSocket(world, text), cpuMs: () => cpuMsOf(world.supervisor.pid) },
  };
}

/** Each gives what the parser said to a text far past its limit. */
export function limitsOf(world) {
  return {
    '.env': { says: 'over 256 KB', read: () => refusalOfDotenv(world, '# a remark\n'.repeat(1 << 20)) },
    socket: {
      says: '1 MB at most',
      read: () => sendToSocket(world, 'a'.repeat(16 * LARGEST_REQUEST)),
      cpuMs: () => cpuMsOf(world.supervisor.pid),
    },
  };
}

/** The text goes in as lines, and as the strings of recorded events. */
function stream(kind) {
  const folder = join(import.meta.dirname, '../fixtures/agent-streams');
  const recorded = listFolder(folder)
    .filter((name) => name.startsWith(kind) && /success|usage-limit\./.test(name))
    .map((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n').map(JSON.parse));
  const read = (text) => {
    const swap = (key, value) => (/^(?:text|result|message|command)$/.test(key) && value?.at ? text : value);
    for (const lines of [text.split('\n'), ...recorded.map((run) => run.map((event) => JSON.stringify(event, swap)))]) {
      const reader = agentOf(kind).reader();
      for (const line of lines) reader.read(line);
      reader.result({ code: 1, stderr: text.slice(-4000), at: 0 });
    }
  };
  return {
    pieces: [...ANY, ...words('{"type":"result"¦{"type":"error"¦null¦usage limit¦resets ¦try again at ¦3pm')],
    read,
  };
}

function refusalOfDotenv({ home, env }, text) {
  try {
    parseSettings(home, SOUND_DOTENV + text, env);
  } catch (error) {
    if (!error.message.startsWith(join(home, '.env'))) throw error;
    return error.message;
  }
}

async function askSocket(world, text) {
  const replies = await sendToSocket(world, `${text}\n{"jsonrpc":"2.0","id":"last","method":"snapshot","params":{}}\n`);
  if (!replies.includes('"id":"last","result"')) throw new Error('The request after it got no answer.');
}

async function sendToSocket({ env }, text) {
  const socket = createConnection(socketPath(env));
  await once(socket, 'connect');
  const replies = [];
  socket.on('data', (bytes) => replies.push(bytes)).on('error', () => {});
  await new Promise((closed) => socket.on('close', closed).end(text));
  return Buffer.concat(replies).toString();
}

/** Where there is no /proc, the clock on the wall stands in. */
function cpuMsOf(pid) {
  if (process.platform !== 'linux') return performance.now();
  return Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8'), 10) / 1e6;
}

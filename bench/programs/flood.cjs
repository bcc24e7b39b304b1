// An agent that prints MEGABYTES in one SHAPE, and then ends well.
const { once } = require('node:events');

const [shape, megabytes] = process.argv.slice(2);
const WORDS = 'a line of some words, as tools print them';
const reply = (id, text) => `{"type":"assistant","message":{"id":"${id}","content":[{"type":"text","text":"${text}`;
const REPLY_END = '"}]}}\n';
const SHAPES = {
  'one line': { piece: () => 'x'.repeat(65_536), end: '\n' },
  'one message': { start: reply(0, ''), piece: () => `${WORDS}\\n`.repeat(1500), end: REPLY_END },
  'many messages': { piece: (n) => reply(n, `${WORDS}\\n`.repeat(25)) + REPLY_END },
  'plain text': { piece: () => `${WORDS}\n`.repeat(1500) },
};

async function flood({ start = '', piece, end = '' }) {
  const to = process.stdout;
  to.write(start);
  for (let n = 0, left = megabytes * 1e6; left > 0; n++) {
    const text = piece(n);
    left -= text.length;
    if (!to.write(text)) await once(to, 'drain');
  }
  to.write(end);
  console.log(JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: 'Done.' }));
}

flood(SHAPES[shape]);

// Does what weighs on a runner: downloads from the given URL through the proxy, and prints a long stream. Then waits.
const { get } = require('node:http');

const line = JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text: 'word '.repeat(400) }] } });
const { hostname, port } = new URL(process.env.http_proxy);

get({ hostname, port, path: process.argv[2] }, (answer) => {
  if (answer.statusCode !== 200) process.exit(1);
  answer.resume().on('end', () => {
    for (let n = 0; n < 2500; n++) console.log(line);
    console.log('worked');
    setInterval(() => {}, 1e6);
  });
});

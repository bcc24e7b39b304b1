// The servers of test/real/network.test.ts, on every address of the network namespace that this is started in.
// 8080 and 8081 answer with the name that was given. 3128 and 1080 are an HTTP and a SOCKS proxy that answer themselves.
const http = require('node:http');
const net = require('node:net');

const name = process.argv[2];
const reply = (text) => `HTTP/1.0 200 OK\r\n\r\n${text}\n`;
const login = ({ headers }) => Buffer.from(headers['proxy-authorization']?.slice(6) ?? '', 'base64');
const next = (socket) => new Promise((resolve) => socket.once('data', resolve));

const web = () =>
  http.createServer((request, answer) => {
    console.log(`${name} was asked for ${request.url}`);
    answer.end(`${name}\n`);
  });

const proxy = http
  .createServer((request, answer) => answer.end(`${login(request)} gets ${request.url}\n`))
  .on('connect', async (request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    await next(socket);
    socket.end(reply(`${login(request)} connects to ${request.url}`));
  });

const socks = net.createServer(async (socket) => {
  const said = [];
  for (const answer of [
    [5, 2],
    [1, 0],
    [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
  ]) {
    said.push(await next(socket));
    socket.write(Buffer.from(answer));
  }
  await next(socket);
  socket.end(reply(`${said[1].subarray(-7)} socks to ${said[2].subarray(5, -2)}`));
});

const servers = { 8080: web(), 8081: web(), 3128: proxy, 1080: socks };
const listening = Object.entries(servers).map(([port, server]) => new Promise((done) => server.listen(port, done)));
Promise.all(listening).then(() => console.log('ready'));

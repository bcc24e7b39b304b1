// The process behind scripted-agent.ts, which explains the script. CommonJS, because that starts faster.
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const voices = require('./scripted-agent-voices.cjs');

const [dir, ...argv] = process.argv.slice(2);
const script = JSON.parse(fs.readFileSync(path.join(dir, 'script.json'), 'utf8'));
const kind = argv.includes('stream-json') ? 'claude' : argv.includes('--json') ? 'codex' : 'command';

if (argv.includes('--version')) console.log('0.0.0 (scripted)');
else if (argv.at(-2) === 'auth' || argv.at(-1) === 'status') answerStatus();
else follow(recordCall());

function answerStatus() {
  const { loggedIn } = script;
  const { ANTHROPIC_API_KEY, CLAUDE_CONFIG_DIR = 'default' } = process.env;
  const login = { authMethod: 'claude.ai', email: `${path.basename(CLAUDE_CONFIG_DIR)}@example.invalid` };
  const method = !loggedIn ? { authMethod: 'none' } : ANTHROPIC_API_KEY ? { authMethod: 'api_key' } : login;
  if (argv.includes('login')) console.error(loggedIn ? 'Logged in using ChatGPT' : 'Not logged in');
  else console.log(JSON.stringify({ loggedIn, ...method }, null, 2));
  process.exitCode = loggedIn ? 0 : 1;
}

function callFile(n) {
  return path.join(dir, 'calls', `${n}.json`);
}

function recordCall() {
  const resume = argv.findIndex((word) => word === '--resume' || word === 'resume');
  const { pid, env } = process;
  const startedAt = Date.now();
  const session = resume < 0 ? require('node:crypto').randomUUID() : argv[resume + 1];
  const prompt = fs.readFileSync(0, 'utf8');
  const call = { n: 0, kind, argv, prompt, cwd: process.cwd(), env, pid, session, resumed: resume >= 0, startedAt };
  const draft = path.join(dir, `draft-${require('node:crypto').randomUUID()}`);
  // A link fails if its name is taken, so calls at the same moment get different numbers.
  for (call.n = fs.readdirSync(path.join(dir, 'calls')).length + 1; ; call.n++) {
    fs.writeFileSync(draft, JSON.stringify(call));
    try {
      fs.linkSync(draft, callFile(call.n));
      break;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
  }
  fs.unlinkSync(draft);
  process.on('exit', () => {
    if (!fs.existsSync(dir)) return;
    fs.writeFileSync(draft, JSON.stringify({ ...call, endedAt: Date.now() }));
    fs.renameSync(draft, callFile(call.n));
  });
  process.on('SIGTERM', () => process.exit(143));
  return call;
}

function callsSoFar(call) {
  return Array.from({ length: call.n }, (_, index) => JSON.parse(fs.readFileSync(callFile(index + 1), 'utf8')));
}

function stepsFor(call) {
  const fits = ({ when = '', account, resumed }, other) =>
    (typeof when === 'string' ? other.prompt.includes(when) : new RegExp(when.source, when.flags).test(other.prompt)) &&
    (account === undefined || account === other.env.CLAUDE_ACCOUNT) &&
    (resumed === undefined || resumed === other.resumed);
  const isDue = (rule) =>
    !rule.nth || [rule.nth].flat().includes(callsSoFar(call).filter((other) => fits(rule, other)).length);
  const steps = script.rules.find((rule) => fits(rule, call) && isDue(rule))?.steps ?? [];
  const fill = (text) =>
    text.replace(/{{call}}|{{env\.(\w+)}}/g, (_, name) => (name ? (call.env[name] ?? '') : call.n));
  return JSON.parse(JSON.stringify(steps), (_, value) => (typeof value === 'string' ? fill(value) : value));
}

async function follow(call) {
  const steps = [...stepsFor(call), { final: 'Done.' }];
  const runsOfSession = call.resumed ? callsSoFar(call).filter(({ session }) => session === call.session).length : 1;
  const run = { session: call.session, cwd: call.cwd, runsOfSession, cost: 0.01, turns: 1, denied: [] };
  if (call.argv.includes('--model')) run.model = call.argv[call.argv.lastIndexOf('--model') + 1];
  const voice = voices[kind](run);
  if (steps[0].end !== 'stale-session') voice.begin();

  const tool = (command, program, ...args) => {
    const close = voice.tool(command);
    const { stdout, stderr, status } = spawnSync(program, args, { encoding: 'utf8' });
    close(`${stdout}${stderr}`, status);
  };
  const write = (file, content = `Written by call ${call.n}.\n`) => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    voice.tool(`write ${file}`)('', 0);
  };

  for (const step of steps) {
    if ('say' in step) voice.say(step.say);
    else if (step.shell) tool(step.shell, '/bin/sh', '-c', step.shell);
    else if (step.write) write(step.write, step.content);
    else if (step.commit) {
      write(step.commit, step.content);
      const commit = ['-c', 'git add -- "$1" && git commit -m "$2"', 'sh'];
      tool(`git commit ${step.commit}`, '/bin/sh', ...commit, step.commit, step.message ?? `Add ${step.commit}`);
    } else if (step.waitFor) await until(() => fs.existsSync(path.resolve(dir, step.waitFor)));
    else if ('sleep' in step) await sleep(step.sleep);
    else if (step.echoEnv) {
      const line = `${step.echoEnv}=${process.env[step.echoEnv] ?? ''}`;
      voice.say(line);
      console.error(line);
    } else if ('stderr' in step) console.error(step.stderr);
    else if ('raw' in step) console.log(step.raw);
    else if ('cost' in step) run.cost = step.cost;
    else if (step.windows) voice.windows?.(step.windows);
    else if (step.deny) run.denied.push(step.deny);
    else if (step.orphan) leaveOrphan();
    else if (step.ignoreTerm) process.removeAllListeners('SIGTERM').on('SIGTERM', () => {});
    else if (step.hang) {
      if (step.hang === 'tool') voice.tool('sleep 86400');
      await until(() => false);
    } else if ('final' in step) {
      voice.final(step.final);
      return step.linger && until(() => false);
    } else if (step.end) {
      if (step.end === 'crash') console.error('Segmentation fault');
      else voice.fail(step.end, new Date(step.resetsAt ?? Date.now() + 3_600_000), step.limit);
      process.exitCode = step.end === 'crash' ? 139 : 1;
      return;
    } else throw new Error(`The scripted agent knows no such step: ${JSON.stringify(step)}`);
  }
}

function leaveOrphan() {
  const args = ['-c', 'while [ -d "$0" ]; do sleep 1; done', dir];
  const child = spawn('/bin/sh', args, { detached: true, stdio: ['ignore', 'inherit', 'inherit'] });
  child.unref();
  fs.writeFileSync(path.join(dir, 'orphans', String(child.pid)), '');
}

function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

async function until(condition) {
  while (!condition()) {
    if (!fs.existsSync(dir)) process.exit(1);
    await sleep(25);
  }
}

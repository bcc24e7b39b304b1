import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { needsSandbox } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';

test.for([
  ['gemini', '.gemini/oauth_creds.json', '.gemini/settings.json', '.gemini/tmp/other/chat'],
  [
    'opencode',
    '.local/share/opencode/auth.json',
    '.config/opencode/opencode.json',
    '.local/share/opencode/opencode.db',
  ],
])(
  '%s can refresh its token, but not change settings or read other conversations',
  async ([kind, ...names], context) => {
    needsSandbox(context);
    const world = await scenario();
    const [token, settings, history] = names.map((name) => join(world.home, name));
    for (const path of [token, settings, history]) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${path}\n`);
    }
    const agent = join(world.home, 'agent.sh');
    const script = `cat ${token} ${settings} ${history} >"$SHARED/read"; echo new >${token}; echo new >${settings}`;
    writeFileSync(agent, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const app = world.instance({ settings: { CLAUDE_CMD: agent, AGENT_KIND: kind } });
    app.queue();
    await app.pass();

    const [read, ...after] = [join(world.shared, 'read'), token, settings].map((path) => readFileSync(path, 'utf8'));
    expect(read).toBe(`${token}\n${settings}\n`);
    expect(after).toEqual(['new\n', `${settings}\n`]);
  },
);

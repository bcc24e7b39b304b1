import { expect, test } from 'vitest';
import { refusedSandbox } from '../../src/sandbox/remedies.ts';
import { rig } from './rig.ts';

test.for([
  ["touch: cannot touch 'HOME/data/new/a': Read-only file system", /change \S+\/data\. SANDBOX_WRITE/],
  ["Error: ENOENT: no such file or directory, open 'HOME/data/a'", /data\/a exists.*SANDBOX_READ/],
  ['Error: connect ECONNREFUSED 127.0.0.1:5432', /SANDBOX_PORTS=5432/],
  ['connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused', /SANDBOX_PORTS=5432/],
  ['getaddrinfo EAI_AGAIN registry.example', /proxy.*SANDBOX_NETWORK=host/],
  ['cat: HOME/never: No such file or directory', /^$/],
  ['cat: HOME/.ssh/id: No such file or directory', /^$/],
  ["touch: cannot touch 'HOME/work/app/a': Read-only file system", /^$/],
  ['/bin/sh: 1: tool: not found', /^$/],
  ['Error: connect ECONNREFUSED 127.0.0.1:6379', /^$/],
])('%s', ([output, hint]) => {
  const { sandbox, home } = rig({ files: { '~/data/a': '', '~/.ssh/id': '' }, ports: [6379] });

  expect(sandbox.hints(output.replace('HOME', home)).join('\n')).toMatch(hint);
});

test.for([
  [{ 'kernel/apparmor_restrict_unprivileged_userns': '1' }, false, 'apparmor_parser -r'],
  [{ 'kernel/apparmor_restrict_unprivileged_userns': '1' }, true, 'SANDBOX=off'],
  [{ 'kernel/unprivileged_userns_clone': '0' }, false, 'kernel.unprivileged_userns_clone=1'],
  [{ 'user/max_user_namespaces': '0' }, false, 'user.max_user_namespaces='],
])('with %j, and container %s, the remedy has %s', ([settings, isContainer, remedy]) => {
  const host = { platform: 'linux', isContainer, setting: (name) => settings[name] };

  expect(refusedSandbox('bwrap: setting up uid map: Permission denied\n', {}, host).fix).toContain(remedy);
});

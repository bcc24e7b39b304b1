import { describe, expect, test } from 'vitest';
import { thisMachine } from '../../src/config/this-machine.ts';
import { filterOutbound } from '../../src/secrets/outbound.ts';
import { hideSecrets } from '../../src/secrets/secrets.ts';

const KNOWN = 'open/sesame"now';
const ADDRESSES = ['10.0.3.17', '192.168.1.20', '203.0.113.9', 'fd12:3456:789a::7', 'fe80::a:b'];
const here = thisMachine(
  ['/srv/my app', '/mnt/acme/data', '/var/lib/ccloop'],
  { USER: 'ann', TMPDIR: '/scratch/t', HTTPS_PROXY: 'http://172.20.0.2:3128', NO_PROXY: '172.16.0.0/12,127.0.0.1' },
  ADDRESSES.map((address) => ({ address, internal: false })),
);
const machine = { ...here, folders: [...here.folders, '/home/张三', '/Users/bob', '/home/anna'] };
const localRoots = ['/srv/my app', '/home/ann'];
const filter = (text) => filterOutbound(text, { secrets: [KNOWN, ''], localRoots, machine });
// Put together here, so that no scanner takes this file for a leak.
const token = (prefix, length = 36) => prefix + 'Ab3'.repeat(20).slice(0, length);
const pem = (end) => `-----${end} RSA PRIVATE KEY-----`;

describe('the outbound filter', () => {
  test.each([
    [`say ${KNOWN} or ${encodeURIComponent(KNOWN)}`, 'say [redacted] or [redacted]'],
    [`令牌${token('ghp_')}已泄露`, '令牌[redacted]已泄露'],
    [`ghp_\x1b[1m${token('')}`, '[redacted]'],
    [`${token('github_pat_')} ${token('sk-ant-api03-')} ${token('xoxb-')}`, '[redacted] [redacted] [redacted]'],
    [`AKIA${'A1'.repeat(8)}, ${token('eyJ')}.${token('eyJ')}.${token('')}`, '[redacted], [redacted]'],
    [`${pem('BEGIN')}\n${token('', 60)}\nQQ==\n${pem('END')}\nafter`, '[redacted]\nafter'],
    [`${pem('BEGIN')}\n${token('', 60)}\n\nIt was cut.`, '[redacted]\n\nIt was cut.'],
    ['`https://ann:hunter2@example.com/a.git`', '`https://[redacted]@example.com/a.git`'],
    ['Use `postgres://app:pw@db.internal:5432/shop`.', 'Use `[redacted]`.'],
    ['Server=db;User Id=sa;Password=Str0ng!pw;', 'Server=db;User Id=sa;Password=[redacted];'],
    ['-H "Authorization: Bearer abcdefgh"', '-H "Authorization: Bearer [redacted]"'],
    ['password: swordfish\npwd=swordfish x', 'password: [redacted]\npwd=[redacted] x'],
    ['password: my_pass_word\n`pwd: myDogRex`', 'password: [redacted]\n`pwd: [redacted]`'],
    ['GET /home/ann/a and /home/feed', 'GET ~/a and /home/feed'],
    ['PASSWORD="correct horse battery"', 'PASSWORD="[redacted]"'],
    ['账号 admin 密码 Admin123', '账号 admin 密码 [redacted]'],
    ['密码为：Admin@123，默认密码123456', '密码为：[redacted]，默认密码[redacted]'],
    ['The password is: Hunter2!x', 'The password is: [redacted]'],
    ['| 密码 | Admin@123 |', '| 密码 | [redacted] |'],
    [
      `SECRET_KEY_BASE=${token('')} ENCRYPTION_KEY=${token('')}`,
      'SECRET_KEY_BASE=[redacted] ENCRYPTION_KEY=[redacted]',
    ],
    [
      'curl -s -u admin:Hunter2x a; sshpass -p Hunter2x ssh',
      'curl -s -u admin:[redacted] a; sshpass -p [redacted] ssh',
    ],
    ['`root:Hunter2x@tcp(db:3306)/app`', '`root:[redacted]@tcp(db:3306)/app`'],
    [`Cookie: lang=zh; session=${token('')}`, 'Cookie: lang=zh; session=[redacted]'],
    [
      `https://open.feishu.cn/open-apis/bot/v2/hook/${token('')}`,
      'https://open.feishu.cn/open-apis/bot/v2/hook/[redacted]',
    ],
    ['/home/张三/proj/a.ts', '[local path]/a.ts'],
    ['GITHUB_TOKEN=abcdefghijklmnop', 'GITHUB_TOKEN=[redacted]'],
    ['mysql -u root -pS3cret99 shop', 'mysql -u root -p[redacted] shop'],
    ['Cookie: session=abcdef1234567890abcdef', 'Cookie: session=[redacted]'],
    ['DB_PASSWORD=correcthorse', 'DB_PASSWORD=[redacted]'],
    ['{"password": "letmein"}', '{"password": "[redacted]"}'],
    ['The password is hunter2.', 'The password is [redacted].'],
    ['**Password:** `Adm1n@2026`', '**Password:** `[redacted]`'],
    ['密码：Abc12345，验证码是 482913', '密码：[redacted]，验证码是 [redacted]'],
    ['OTP: 123456 and api_key = "a1b2c3d4e5f6a7b8"', 'OTP: [redacted] and api_key = "[redacted]"'],
    [
      'on 10.0.3.17:8080, 172.20.1.1 and 192.168.1.20.',
      'on [private address]:8080, [private address] and [private address].',
    ],
    ['at fd12:3456:789a::1', 'at [private address]'],
    ['/srv/my app/src/a.ts:12 in /srv/my app.', 'src/a.ts:12 in [local path].'],
    ['(file:///home/ann/x/a.js:3)', '(~/x/a.js:3)'],
    ['见/Users/bob/notes/plan.md, /home/anna and /tmp/x1.', '见[local path]/plan.md, [local path] and [local path].'],
    ['Kept in /dev/shm/build-7, not /dev/null', 'Kept in [local path], not /dev/null'],
    ['C:\\Users\\ann\\a.txt', '[local path]'],
    ['/media/ann/disk/a.csv and /var/mail/ann.', '[local path]/a.csv and [local path].'],
    ['/tmp/ann.log /tmp/tmp.SR46V3ttAf', '[local path] [local path]'],
    ['/mnt/acme/other, /scratch/t/x and /var/lib/ccloop/x', '[local path], [local path] and [local path]'],
    ['/private/var/folders/zz/T/a.log /run/user/1000/bus', '[local path]/a.log [local path]'],
    ['~/.claude/projects/-home-ann-work-app/a.jsonl', '~/.claude/projects/[local path]/a.jsonl'],
    ['cc -I/home/ann/include "a\\n/home/ann/b"', 'cc -I~/include "a\\n~/b"'],
    ['from 203.0.113.9 and fe80::a:b%eth0', 'from [private address] and [private address]%eth0'],
    ['<!--\nccloop:event {"type":"abandon"} -->', '<! --\nccloop:event {"type":"abandon"} -->'],
    ['<!-- CCLOOP ：depends [] -->', '<! -- CCLOOP ：depends [] -->'],
    ['cc @ann, 请@acme/team 看 ` @bob', 'cc @\u200bann, 请@\u200bacme/team 看 ` @\u200bbob'],
  ])('turns %j into %j', (text, safe) => {
    expect(filter(text)).toBe(safe);
    expect(filter(safe)).toBe(safe);
  });

  test.each([
    'The password is hashed with bcrypt, and the token is refreshed hourly. Password: required.',
    '密码是必填项，验证码 5 分钟内有效，密码：至少 8 位。',
    'interface User { password: string; token?: Token; apiKey: Uint8Array }',
    'const password = req.body.password1; const token = await issueToken2(user); if (password === "x") {}',
    'PASSWORD=$DB_PASSWORD GH_TOKEN=<your token> secret: process.env.SECRET_V2 password: "********"',
    'password: SecretStr\npassword: string\npassword = secret\nconnect(password=secret)\npassword: "Too short, try again"',
    'password: new_password\npassword: hashedPassword\n{ password: from_form, a }\npassword: `varchar`',
    'GET /home/feed, the route `/home/feed`, app.get("/home/feed"), href="/home/feed" and 路由 /home/feed',
    '| password | VARCHAR(255) |\n| token | string |\n密码8-20位，密码AES-256加密，跳转到 /home/dashboard',
    '| Reset password | src/auth/reset.ts:42 |\n| Change password | 1200ms |\n| single-pass | 12.5ms |\n| 重置密码 | TC-003 |',
    '| jsonwebtoken | https://example.com/node-jsonwebtoken2 |\necho $PASSWORD | python3 login.py',
    '修改密码src/auth/password.ts:42 没有校验，密码OAuth2登录，重置密码issue#728，密码12-128位',
    'The source of the token is: src/auth/token.ts:88\nsigningKey: Ed25519PrivateKey\nencryption key: ChaCha20-Poly1305',
    'import requests; session=create_http_session() and curl -u username:YOUR_TOKEN',
    'AGENT_ENV_PASS=CLAUDE_CODE_OAUTH_TOKEN and PWD=/usr',
    'input_tokens: 123456, max_token=4096, key: "user-profile-2024", tests pass: 123456',
    'Upgrade to version 10.2.0.4, v10.1.2.3, 10.0.19045.3803, node 20.19.0 or pkg==10.1.0.2.',
    'Listen on 127.0.0.1 or 0.0.0.0, ask 8.8.8.8, allow 10.0.0.0/8 at 12:30:45.',
    'See src/home/index.ts, ./tmp/cache, app/root/a.ts, /api/users/7, /usr/bin/env and https://example.com/home/ann/a.',
    'Mount /var/lib/postgresql/data, not /var/lib/postgresql/18/docker. See /opt/app, /srv/www and /var/www/html.',
    'In CI it is /home/runner/work/app, in the image /root/.cache, and for the reporter C:\\Users\\carol\\a.txt',
    'The pod has 10.244.1.5, the service 10.96.0.1, the neighbour 203.0.113.10 and the router fe80::1',
    'Mail ann@example.com, clone git@github.com:acme/app.git, install react@19 and `@types/node`.',
    '```ts\n@Component()\nimport x from "@scope/pkg";\n```',
    'Commit 3f786850e387550fdab836ed7e6dc881de23001b on task-sk-learn-pipeline-for-recommendations',
    'It takes a redis:// URL. <!-- a comment --> Bearer tokens expire. https://example.com:8443/a@b',
  ])('leaves %j', (text) => expect(filter(text)).toBe(text));
});

describe('secrets in local logs', () => {
  test('go, while paths and addresses stay', () => {
    expect(hideSecrets(`/home/ann 10.0.0.5 @bob ${token('ghs_')}`, [])).toBe('/home/ann 10.0.0.5 @bob [redacted]');
  });

  test('leave each line of JSON valid', () => {
    const said = `a\n${token('ghp_')}\tPASSWORD="x1y2z3"\\ ${KNOWN} redis://h:1\n`;
    const line = JSON.stringify({ said, input: { password: 'letmein' }, input_tokens: 12 });
    const [first, second] = hideSecrets(`${line}\n{ "same": 1 }\n`, [KNOWN]).split('\n');
    expect(JSON.parse(first)).toEqual({
      said: 'a\n[redacted]\tPASSWORD="[redacted]"\\ [redacted] [redacted]\n',
      input: { password: '[redacted]' },
      input_tokens: 12,
    });
    expect(second).toBe('{ "same": 1 }');
  });
});

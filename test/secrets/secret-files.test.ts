import { expect, test } from 'vitest';
import { isUnreadableSecretFile, secretLinesIn } from '../../src/secrets/secret-files.ts';
import { scanRules } from '../../src/workspace/scan.ts';

const RANDOM = 'a1B2c3D4'.repeat(4);
const isWithheld = (path, text) => isUnreadableSecretFile(path, text) || secretLinesIn(path, text).length > 0;

test.each([
  ['.env.staging', 'VITE_API_URL=https://staging.example.com\n'],
  ['.env', ''],
  ['.env', '# Ask the team for the password\nPORT=3000\r\nexport DEBUG="app:*"\nDATABASE_URL=postgres://localhost/app'],
  ['.env', 'API_KEY=\nDB_PASSWORD= # ask\nTOKEN=$OTHER_TOKEN\nSECRET="<yours>"\nAUTH_TOKEN=your-token-here'],
  ['.env.test', 'JWT_SECRET=dummy-secret\nDB_PASSWORD=changeme\nMAX_TOKENS=4096\nTLS_KEY_FILE=./dev.pem'],
  ['web/.env.production', `NEXT_PUBLIC_MAPS_KEY=${RANDOM}\nOAUTH_CLIENT_ID=${RANDOM}`],
  ['.env.example', 'DB_PASSWORD=hunter2'],
  ['.pypirc', '[pypi]\nrepository = https://pypi.example/legacy/\nusername = __token__'],
  ['test/id_rsa', 'dummy key\n'],
  ['test/empty.p12', ''],
  ['src/settings.py', 'PASSWORD=hunter2'],
])('%s may hold %j', (path, text) => expect(isWithheld(path, text)).toBe(false));

test.each([
  ['.env', 'PORT=1\nDB_PASSWORD=postgres'],
  ['.ENV.local', "export apiKey='abc def'"],
  ['.env', '# DB_PASSWORD=hunter2'],
  ['.env', 'DB_PASSWORD=$ecret1'],
  ['.env', 'DB_PASSWORD: 123456'],
  ['.env', 'DATABASE_URL=postgres://app:pw@localhost/app'],
  ['.env', `MAILGUN=${RANDOM}`],
  ['.env', `BLOB="\n${RANDOM}\n"`],
  ['.env', 'A\0=\x001\0'],
  ['.pypirc', '[pypi]\npassword = hunter2'],
  ['.ssh/id_ed25519', 'anything else'],
  ['release.jks', '\ufffd\ufffd\0\0'],
  ['.netrc', 'machine a.example login ann password hunter2'],
  ['.pgpass', 'db:5432:app:ann:hunter2'],
])('%s may not hold %j', (path, text) => expect(isWithheld(path, text)).toBe(true));

test.each([
  ['*.pem', 'test/keys/a.pem', true],
  ['test/fixtures', 'test/fixtures/keys/id_rsa', true],
  ['test/**/.env', 'test/a/b/.env', true],
  ['./.env.ci', '.env.ci', true],
  ['./.env.ci', 'web/.env.ci', false],
  ['test/*.pem', 'src/test/a.pem', false],
  ['*.pem,!real.pem', 'real.pem', false],
  ['', '.env', false],
])('ALLOW_FILES=%s, for %s: %s', (globs, path, allowed) => {
  expect(scanRules([], globs.split(',')).allows(path)).toBe(allowed);
});

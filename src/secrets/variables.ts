// Which environment variables are secrets. Names are compared in capitals, with `_` between their words.

/** Words that tell wherever they stand in a name. */
const TELLING =
  /TOKEN(?!I[SZ])|SECRET|PASS_?(?:WORD|WD|PHRASE)|CREDENTIAL|(?:API|ACCESS|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE)_?KEY/;
/** Words that tell only at its end: `NPM_AUTH`, but not `AUTH_PROVIDER`. */
const TELLING_END =
  /(?:(?:^|_)(?:KEYS?|PAT|(?:SSH|DB|PG|STORE|KEY)?PASS|PW|AUTH|AUTHORIZATION|AUTH_(?:CONFIG|JSON|IDENT|HEADER)|AUTHKEY|BEARER|CREDS|DSN|JWT|COOKIES?|SALT|MNEMONIC|CONNECTION_STRING|(?:WEB)?HOOK_URL|WEBHOOK)|_PWD|^(?:BW|FASTLANE)_SESSION|^OP_SESSION_\w+|KEY_(?:BASE64|B64|PEM))(?:_?\d+)?$/;
/** A name that tells about a secret, or about a key that is none. */
const ABOUT_A_SECRET =
  /_(?:FILE|PATH|DIR|NAME|TYPE|MODE|STORE|BACKEND|PROVIDERS?|HELPER|COMMAND|CMD|ENDPOINT|REGION|ARN|TTL|EXPIRATION|DESCRIPTOR)$|(?:TOKEN|CREDENTIALS)_(?:\w+_)?UR[LI]$|(?:^|_)(?:PUBLIC|PUBLISHABLE)_(?:\w+_)?KEY$|^GIT_CONFIG_KEY_\d+$|^AGENT_ENV_PASS$/;

const SWITCH = /^(?:[01]|true|false|yes|no|on|off)$/i;
const FILE = /^(?:[~.]{0,2}\/[\w./ ~-]*\.[\w./-]+|[\w./-]+\.(?:json|pem|key|p12|ya?ml|toml|txt))$/;
/** `MAX_THINKING_TOKENS=8000` counts something. `DB_PASSWORD=8000` does not. */
const ENDS_IN_A_SECRET = /(?:TOKEN|SECRET|PASS(?:WORD|WD|PHRASE)?|PWD?|KEY)(?:_?\d+)?$/;

/** Whether the name says that the value is a secret, and the value is no switch, count or path. */
export function isSecretVariable(name: string, value?: string): boolean {
  const words = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, '_')
    .replace(/\W/g, '_')
    .toUpperCase();
  if (ABOUT_A_SECRET.test(words) || !(TELLING.test(words) || TELLING_END.test(words))) return false;
  if (value === undefined) return true;
  const isCount = /^[\d_.]+[a-z]{0,2}$/.test(value) && !ENDS_IN_A_SECRET.test(words);
  return !(isCount || SWITCH.test(value) || FILE.test(value));
}

import { HIDDEN } from './patterns.ts';

const PASSWORD = /(?:password|passwd|passphrase|pwd|[_-]pass|密码|口令)$/i;
const KEY =
  /(?:secret|token|(?:api|access|secret|private|account|encryption|signing|master)[_ -]?key(?:_base)?|[密秘]钥|令牌)$/i;

const NAME_END = /(pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|密码|口令|[密秘]钥|令牌)/.source;
const SIGN = /((?:["'*]{0,2} {0,3}(?:[:：]|=(?![=>]))\*{0,2}| is:? | ?[是为][:：]?| \| |(?<=密码) ?) {0,3})/.source;
// A quoted value may hold spaces only in `NAME="…"`: after a colon it is as likely a message about the password.
const VALUE = /(["'`]?)((?<=\w=["'])[ !#-&(-[\]-~]{1,200}(?=["'])|[!#-&(-+\--:<-[\]-_a-~]{1,500})/.source;
const ASSIGNMENT = new RegExp(NAME_END + SIGN + VALUE, 'gi');

const NOT_A_VALUE = [
  /^(?:[$<{[(%*/~]|x{3}|\.{3}|your)/i,
  /^[A-Z]+(?:_[A-Z]+)+$/,
  /^(?:true|false|null|none|undefined|password|string|number|boolean|unknown|optional|missing|empty|invalid|incorrect|[a-z]+ed)$/i,
];
const CODE = [
  /^[a-z_][\w$]*(?:[([<]|::|->)/,
  /^[a-z_][\w$]*(?:\??\.[a-z_]\w*)*\??\.(?:[a-z_]*(?:pass|pwd|token|secret|key)|[a-z_]+(?!\w))/i,
  /^(?:bcrypt|argon2|sha-?\d|md5|base64|utf-?8|pbkdf2|n?varchar|aes-?\d|[ex]d?25519|chacha20|oauth2)/i,
];
/** What a table's next cell or a sentence about passwords holds: a file, a link, a measure, a range or a ticket. */
const CITATION =
  /^(?:[\w./-]+\.[a-z]{1,4}:\d+(?:-\d+)?|[\w.-]+\/[\w./-]+\.[a-z]{1,4}|https?:.*|[\d.]+(?:m?s|%|[KMG]B)|\d{1,3}-\d{1,3}|(?:[A-Z]{2,5}-|[Ii]ssue#|PR#)\d{1,5})$/;
const IDENTIFIER = /^(?:[A-Za-z][a-z]*[A-Z][a-z]+|[a-z]+_[a-z]+)\D*$/;
/** A type, or a variable that is named for what it holds. `my_pass_word` is neither. */
const TELLING_NAME =
  /^[A-Z]|(?:[Pp]ass(?:word|wd|phrase)?|[Pp]wd|[Hh]ash|[Ss]ecret|[Ff]ield|[Ii]nput|[Vv]alue|[Tt]ext|[Ss]tr(?:ing)?)$/;

/** How a value is written: in quotes or as in a .env file; alone at the end of a line; or amid code or prose. */
type Writing = 'literal' | 'alone' | 'amid';

/** Hides the value in `password: hunter2` and its like. */
export function hideAssignments(text: string): string {
  return text.replace(ASSIGNMENT, (whole, word: string, sign: string, quote: string, written: string, at: number) => {
    const name = text.slice(Math.max(0, at - 12), at + word.length);
    const value = written.replace(/[.)\]}]{1,3}$/, '');
    const next = value === written ? text.charAt(at + whole.length) : '.';
    const isPipe = sign.includes('|') && /\$\w+$/.test(name);
    if (isPipe || !holdsSecret(name, value, writingOf(name, sign, quote, next))) return whole;
    return word + sign + quote + HIDDEN + written.slice(value.length);
  });
}

/** Whether the value gives a secret away, or is code or prose about one, such as `password: string`. */
export function holdsSecret(name: string, value: string, writing: Writing): boolean {
  if (NOT_A_VALUE.some((form) => form.test(value))) return false;
  if (writing !== 'literal' && isCode(name, value, writing)) return false;
  if (PASSWORD.test(name)) {
    return value.length >= (writing === 'literal' ? 4 : 6) && (writing !== 'amid' || /[\d!@#$%^&]/.test(value));
  }
  const looksRandom = /\d/.test(value) ? value.length >= 12 : writing !== 'amid' && /^[a-z]{16,}$/i.test(value);
  return KEY.test(name) && looksRandom && /[a-z]/i.test(value) && !value.includes(' ');
}

function isCode(name: string, value: string, writing: Writing): boolean {
  if (CODE.some((form) => form.test(value)) || CITATION.test(value)) return true;
  const mayBePassword = writing === 'alone' && PASSWORD.test(name) && !TELLING_NAME.test(value);
  return IDENTIFIER.test(value) && !mayBePassword;
}

function writingOf(name: string, sign: string, quote: string, next: string): Writing {
  if (!/[:：=]/.test(sign)) return 'amid';
  if (/["']/.test(quote) || (sign === '=' && /[A-Z]$/.test(name))) return 'literal';
  if (sign === '=') return /^[\s`，。]?$/.test(next) ? 'alone' : 'amid';
  const endsCodeSpan = next === '`' && quote === '';
  return !sign.includes('=') && (endsCodeSpan || /^[\r\n，。]?$/.test(next)) ? 'alone' : 'amid';
}

import { TOKEN } from './tokens.ts';

export const HIDDEN = '[redacted]';

interface Row {
  /** The match is the secret, but for a group named `lead` at its start. */
  pattern: RegExp;
  // A false match in a commit keeps a source file out of a pull request, so a row may narrow or leave that scan.
  /** What a match in a commit must also hold. */
  inCommitsIf?: RegExp;
  /** Why commits are not scanned for it. */
  notInCommits?: string;
}

const ONLY_AN_ADDRESS = 'An address opens nothing, and another row finds a password in one.';
const NO_SHAPE = 'Only the words before it tell, and manuals and tests are full of them.';

/** The one table for comments, logs and commits. */
const ROWS: Row[] = [
  {
    pattern:
      /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:[\s"'+,#>]|\\[rn]){0,80}(?:[\w+/=]{16,1000}|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100})){0,400}(?:(?:[\s"'+,#>]|\\[rn]|[\w/=]){0,120}-----END [A-Z\d ]{0,40}-----)?/g,
    // The armour alone is in every program that reads keys.
    inCommitsIf: /[A-Za-z\d+/]{40}/,
  },
  // What is shorter, or is words joined by dashes, is an identifier or a sample.
  { pattern: TOKEN, inCommitsIf: /^(?![a-z]{1,12}(?:[_-][a-z]{1,12}){2,12}$)(?:.{24}|[A-Z]{4})/ },
  {
    pattern:
      /(?<lead>hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|\/webhook\/send\?key=|\/robot\/send\?access_token=|\/bot\/v2\/hook\/)[\w/-]{16,}/g,
    inCommitsIf: /[\w-]{24}/,
  },
  { pattern: /(?<lead>\b(?:Account|SharedAccess)Key=)(?!Eby8vdM02xNO)[A-Za-z\d+/]{43,}={0,2}/g },
  { pattern: /\b[sr]k_test_[A-Za-z\d]{16,}/g, notInCommits: 'A test key moves no money, and manuals print them.' },
  {
    pattern: /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*(?:\.[\w-]{16,}){0,2}/g,
    notInCommits: 'Signed tokens in source are samples, fixtures or public keys of a web page.',
  },
  {
    pattern:
      /\b(?:jdbc:[a-z]{2,12}|postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|mongodb(?:\+srv)?|rediss?|amqps?)(?:\+[a-z0-9]{2,12})?:\/\/[\w:%@$[][^\s"'`<>)\\，。；）]*/gi,
    notInCommits: ONLY_AN_ADDRESS,
  },
  {
    pattern: /(?<lead>:\/\/)[^\s/:@"'`<>]{0,200}:(?![$<{*])[^\s/"'`<>]{1,300}(?=@(?<host>[\w.-]{0,100}))/g,
    // A real password has letters and digits, no template, and opens a host other than this machine or a container.
    inCommitsIf:
      /^[^:]*:(?!.*(?:pass|secret|test|[{}$\\]))(?=[^@]*\d)(?=[^@]*[a-z]).{8,}@(?!127\.|0\.|host\.docker)[\w-]+\./i,
  },
  { pattern: /(?<lead>\bAuthorization["']?: ?["']?(?:Bearer|Basic|token) )[\w.~+/=-]{8,}/gi, notInCommits: NO_SHAPE },
  { pattern: /(?<lead>\bBearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{16,}/g, notInCommits: NO_SHAPE },
  {
    pattern: /(?<lead>[?&](?:jwt|sig|signature|x-amz-signature|access_token|api_?key|password)=)[\w.%+/=-]{6,}/gi,
    notInCommits: NO_SHAPE,
  },
  { pattern: /(?<lead>\b(?:Set-)?Cookie: ?[\w.-]{1,40}=)[\w.%+/=-]{16,}/gi, notInCommits: NO_SHAPE },
  {
    pattern: /(?<lead>; ?(?:j?session(?:_?id)?|sid)=)(?=[\w.%+/=-]{0,200}\d)[\w.%+/=-]{16,}/gi,
    notInCommits: NO_SHAPE,
  },
  { pattern: /(?<lead>\b\w{1,40}:)(?![$<{*%[])[^\s:@"']{4,100}(?=@tcp\()/g, notInCommits: NO_SHAPE },
  {
    pattern:
      /(?<lead>\bcurl (?:\S{1,60} ){0,6}(?:-u|--user) ["']?[\w.@-]{1,60}:|\bsshpass -p ?["']?|\bredis-cli (?:\S{1,60} ){0,6}-a ["']?)(?![$<{[]|[A-Z]{1,20}(?:_[A-Z]{1,20}){1,4}\b)[^\s"'`\\]{4,}/g,
    notInCommits: NO_SHAPE,
  },
  { pattern: /(?<lead>\bmysql(?:dump)? (?:\S{1,60} ){0,6}-p)(?![$<{[])[^\s"'`\\]{4,}/g, notInCommits: NO_SHAPE },
  { pattern: /(?<lead>--password[= ])(?=[^\s"'`]{0,100}[\d!@#])(?![$<{[-])[^\s"'`\\]+/g, notInCommits: NO_SHAPE },
  {
    pattern:
      /(?<lead>(?:\b(?:otp|totp|2fa|mfa|passcode|(?:verification|one[- ]time|security|sms|login|2fa|mfa|otp) (?:code|password))|验证码|动态码|动态口令|校验码)(?: is| was|是|为)?[\s:：=*`"']{0,5})\d{4,8}\b(?! ?(?:ms|times|次|条|毫秒|秒))/gi,
    notInCommits: NO_SHAPE,
  },
];

// A repeat such as `{20,}` overflows the stack on a run of some megabytes, so each gets an upper bound.
const TABLE = ROWS.map((row) => ({
  ...row,
  pattern: new RegExp(row.pattern.source.replaceAll(',}', ',20000}'), row.pattern.flags),
}));

const PLACEHOLDER = /x{8}|0{8}|(?<![a-z\d])your[_-]|example|placeholder|redacted|changeme/i;

export function hidePatterns(text: string): string {
  return TABLE.reduce((rest, { pattern }) => rest.replace(pattern, replacementFor(pattern)), text);
}

export function hasPattern(text: string): boolean {
  return TABLE.some(({ pattern, notInCommits }) => notInCommits !== ONLY_AN_ADDRESS && text.search(pattern) >= 0);
}

/** The credentials that must not be committed. */
export function findPatterns(text: string): string[] {
  return TABLE.filter(({ notInCommits }) => !notInCommits).flatMap(({ pattern, inCommitsIf }) =>
    [...text.matchAll(pattern)].flatMap(({ 0: match, groups: { lead = '', host } = {} }) => {
      const secret = match.slice(lead.length);
      const isReal = inCommitsIf?.test(host === undefined ? secret : `${secret}@${host}`) ?? true;
      return isReal && !PLACEHOLDER.test(secret) ? secret : [];
    }),
  );
}

function replacementFor({ source }: RegExp): string {
  return source.startsWith('(?<lead>') ? `$<lead>${HIDDEN}` : HIDDEN;
}

export const HIDDEN = '[redacted]';

/** Credentials that their own shape gives away. */
const SHAPES = [
  /\bgh[pousr]_[A-Za-z0-9]{20,}/g,
  /\bgithub_pat_\w{20,}/g,
  /\bglpat-[\w-]{20,}/g,
  /(?<![\w-])sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,})/g,
  /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}/g,
  /\b(?:npm|hf)_[A-Za-z0-9]{30,}/g,
  /\bpypi-AgE[\w-]{30,}/g,
  /\bxox[abeprs]-[\w-]{10,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\bLTAI[A-Za-z0-9]{12,24}\b/g,
  /\bAIza[\w-]{35}/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(?<=hooks\.slack\.com\/services\/)[\w/]+/g,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w+/=]{16,}|(?:Proc-Type|DEK-Info): \S+)*(?:[\w+/=]{0,16}(?:\s|\\n)*-----END [A-Z ]{0,40}-----)?/g,
  /\b(?:jdbc:[a-z]{2,12}|postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|mongodb(?:\+srv)?|rediss?|amqps?)(?:\+[a-z0-9]{2,12})?:\/\/[\w:%@$[][^\s"'`<>)\\，。；）]*/gi,
];

/** Credentials that follow a telling lead-in, which is the first group and stays. */
const LED = [
  /(:\/\/)[^\s/:@"'`<>]{0,200}:(?![$<{*])[^\s/"'`<>]{1,300}(?=@)/g,
  /(\bAuthorization["']?: ?["']?(?:Bearer|Basic|token) )[\w.~+/=-]{8,}/gi,
  /(\bBearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{16,}/g,
  /([?&](?:jwt|sig|signature|x-amz-signature|access_token|api_?key|password)=)[\w.%+/=-]{6,}/gi,
  /(--password[= ])(?=[^\s"'`]{0,100}[\d!@#])(?![$<{[-])[^\s"'`\\]+/g,
  /((?:\b(?:otp|totp|2fa|mfa|passcode|(?:verification|one[- ]time|security|sms|login|2fa|mfa|otp) (?:code|password))|验证码|动态码|动态口令|校验码)(?: is| was|是|为)?[\s:：=*`"']{0,5})\d{4,8}\b(?! ?(?:ms|times|次|条|毫秒|秒))/gi,
];

const PASSWORD = /(?:password|passwd|passphrase|[_-]pwd|[_-]pass|密码|口令)$/i;
const KEY = /(?:secret|token|(?:api|access|secret|private|account)[_ -]?key|密钥|令牌)$/i;
const ASSIGNMENT =
  /(pass(?:word|wd|phrase)?|pwd|secret|token|key|密码|口令|密钥|令牌)((?:["'*]{0,2} {0,3}(?:[:：]|=(?![=>]))\*{0,2}| is | ?[是为]) {0,3})(["'`]?)([!#-&(-+\--:<-[\]-_a-~]{1,500})/gi;
const PLACEHOLDER = /^(?:[$<{[(%*/~]|x{3}|\.{3}|your|true$|false$|null$|none$|undefined$)/i;
const CODE =
  /^[a-z_][\w$]*(?:\??\.[a-z_]|[([<]|::|->)|^(?:[a-z]+[A-Z][a-z]+|[a-z]+_[a-z]+)\D*$|^(?:bcrypt|argon2|sha-?\d|md5|base64|utf-?8|pbkdf2)/;

export function hidePatterns(text: string): string {
  const shapesHidden = SHAPES.reduce((rest, shape) => rest.replace(shape, keepingLastSpace), text);
  return LED.reduce((rest, led) => rest.replace(led, `$1${HIDDEN}`), shapesHidden).replace(
    ASSIGNMENT,
    (whole, word: string, sign: string, quote: string, written: string, at: number, all: string) => {
      const name = all.slice(Math.max(0, at - 12), at + word.length);
      const value = written.replace(/[.)\]}]{1,3}$/, '');
      const isLiteral = sign === '=' ? /[A-Z]$/.test(name) || quote !== '' : /["']/.test(quote) && !sign.includes('is');
      return holdsSecret(name, value, isLiteral) ? word + sign + quote + HIDDEN + written.slice(value.length) : whole;
    },
  );
}

/** Whether `name = value` gives a secret away, or is code or prose about one, such as `password: string`. */
export function holdsSecret(name: string, value: string, isLiteral: boolean): boolean {
  if (PLACEHOLDER.test(value) || (!isLiteral && CODE.test(value))) return false;
  if (PASSWORD.test(name)) {
    return isLiteral ? value.length >= 4 && !/^password$/i.test(value) : value.length >= 6 && /[\d!@#$%^&]/.test(value);
  }
  return KEY.test(name) && value.length >= 12 && /\d/.test(value) && /[a-z]/i.test(value);
}

/** A private key that was cut short ends in the line break before the next paragraph. */
function keepingLastSpace(match: string): string {
  return HIDDEN + match.slice(match.trimEnd().length);
}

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
  /(?<=\/webhook\/send\?key=|\/bot\/v2\/hook\/)[\w-]{16,}/g,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n|[\w+/=]{16,}|(?:Proc-Type|DEK-Info): \S+)*(?:[\w+/=]{0,16}(?:\s|\\n)*-----END [A-Z ]{0,40}-----)?/g,
  /\b(?:jdbc:[a-z]{2,12}|postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|mongodb(?:\+srv)?|rediss?|amqps?)(?:\+[a-z0-9]{2,12})?:\/\/[\w:%@$[][^\s"'`<>)\\，。；）]*/gi,
];

/** Credentials that follow a telling lead-in, which is the first group and stays. */
const LED = [
  /(:\/\/)[^\s/:@"'`<>]{0,200}:(?![$<{*])[^\s/"'`<>]{1,300}(?=@)/g,
  /(\bAuthorization["']?: ?["']?(?:Bearer|Basic|token) )[\w.~+/=-]{8,}/gi,
  /(\bBearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{16,}/g,
  /([?&](?:jwt|sig|signature|x-amz-signature|access_token|api_?key|password)=)[\w.%+/=-]{6,}/gi,
  /(\b(?:Set-)?Cookie: ?[\w.-]{1,40}=)[\w.%+/=-]{16,}/gi,
  /(; ?(?:j?session(?:_?id)?|sid)=)(?=[\w.%+/=-]{0,200}\d)[\w.%+/=-]{16,}/gi,
  /(\b\w{1,40}:)(?![$<{*%[])[^\s:@"']{4,100}(?=@tcp\()/g,
  /(\bcurl (?:\S{1,60} ){0,6}(?:-u|--user) ["']?[\w.@-]{1,60}:|\bsshpass -p ?["']?|\bredis-cli (?:\S{1,60} ){0,6}-a ["']?)(?![$<{[]|[A-Z]{1,20}(?:_[A-Z]{1,20}){1,4}\b)[^\s"'`\\]{4,}/g,
  /(\bmysql(?:dump)? (?:\S{1,60} ){0,6}-p)(?![$<{[])[^\s"'`\\]{4,}/g,
  /(--password[= ])(?=[^\s"'`]{0,100}[\d!@#])(?![$<{[-])[^\s"'`\\]+/g,
  /((?:\b(?:otp|totp|2fa|mfa|passcode|(?:verification|one[- ]time|security|sms|login|2fa|mfa|otp) (?:code|password))|验证码|动态码|动态口令|校验码)(?: is| was|是|为)?[\s:：=*`"']{0,5})\d{4,8}\b(?! ?(?:ms|times|次|条|毫秒|秒))/gi,
];

export function hidePatterns(text: string): string {
  const shapesHidden = SHAPES.reduce((rest, shape) => rest.replace(shape, keepingLastSpace), text);
  return LED.reduce((rest, led) => rest.replace(led, `$1${HIDDEN}`), shapesHidden);
}

/** A private key that was cut short ends in the line break before the next paragraph. */
function keepingLastSpace(match: string): string {
  return HIDDEN + match.slice(match.trimEnd().length);
}

// In files that are made for secrets, a value needs no well-known form to count as one.
import { holdsCredential } from './secrets.ts';
import { isSecretVariable } from './variables.ts';

/** These mix secrets with harmless settings. */
const SETTINGS_FILE = /^\.env(?:\..+)?(?<!\.(?:example|sample|template|dist|defaults))$|^\.pypirc$/i;
/** These are for nothing else. */
const CREDENTIALS_FILE =
  /^id_(?:rsa|dsa|ecdsa|ed25519)$|\.(?:p12|pfx|jks|keystore)$|^\.(?:netrc|pgpass|git-credentials|credentials\.json)$/i;

const COMMENT = /^#+\s*/;
const SETTING = /^(?:export\s+)?([\w.-]+)\s*[=:]\s*(?:"([^"]*)"|'([^']*)'|(\S*))/;
const ANY_SETTING = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))/g;
const URL_PASSWORD = /:\/\/[^/:@]*:([^/@]+)@/;
const SHORTEST_VALUE = 8;
/** Nothing, a reference to another variable, or words that ask for the real value. */
const NO_VALUE =
  /^(?:|#.*|\$\{\w+\}|\$[A-Z_]+|<.*>|\{\{.*\}\}|[x*.]+|null|none|(?:[a-z]+[ _-])*(?:your|dummy|fake|example|placeholder|(?:change|replace)[ _-]?(?:me|this))(?:[ _-][a-z]+)*)$/i;
const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|(?:^|_)(?:ID|SHA|COMMIT|REVISION|VERSION)$/i;

/** Whether it is named like a file for secrets and is not text, so that it cannot be judged line by line. */
export function isUnreadableSecretFile(path: string, text: string): boolean {
  return [SETTINGS_FILE, CREDENTIALS_FILE].some((name) => name.test(nameOf(path))) && text.includes('\0');
}

/** The lines that give a secret away, if the file is named like one for secrets. */
export function secretLinesIn(path: string, text: string): string[] {
  const name = nameOf(path);
  const isSecret = SETTINGS_FILE.test(name) ? isSecretSetting : CREDENTIALS_FILE.test(name) ? isCredential : undefined;
  return isSecret ? (text.match(/\S(?:.*\S)?/g) ?? []).filter(isSecret) : [];
}

/** The secrets among a file's settings, in `.env`, JSON, YAML or the like. A plain word would be hidden wherever it stands. */
export function secretValuesIn(text: string): string[] {
  return [...text.matchAll(ANY_SETTING)].flatMap(([, name = '', ...forms]) => {
    const value = forms.find((form) => form !== undefined) ?? '';
    const isSecret = isSecretVariable(name, value) || (looksRandom(value) && !PUBLIC_NAME.test(name));
    const secret = URL_PASSWORD.exec(value)?.[1] ?? (isSecret ? value : '');
    return secret.length >= SHORTEST_VALUE && /[^a-z_-]|.{16}/.test(secret) && !NO_VALUE.test(secret) ? secret : [];
  });
}

/** A setting that is commented out still counts. */
function isSecretSetting(line: string): boolean {
  const [, name = '', ...forms] = SETTING.exec(line.replace(COMMENT, '')) ?? [];
  const value = forms.find((form) => form !== undefined);
  if (value === undefined) return holdsCredential(line) || looksRandom(line);
  if (isSecretVariable(name, value) && !NO_VALUE.test(value)) return true;
  return holdsCredential(value) || (looksRandom(line.replace(name, '')) && !PUBLIC_NAME.test(name));
}

function isCredential(line: string): boolean {
  return COMMENT.test(line) ? isSecretSetting(line) : !NO_VALUE.test(line);
}

function looksRandom(text: string): boolean {
  return (text.match(/[A-Za-z\d]{20,200}/g) ?? []).some((word) => /\d\D+\d/.test(word));
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

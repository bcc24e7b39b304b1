import { writeAssignment } from '../config/env-file.ts';
import { MACHINE_OPTIONS, type Option, POLICY_OPTIONS } from '../config/options.ts';

export type Chosen = Partial<Record<string, string>>;

export const ENV_HEADER = "# This machine's settings for one ccloop instance. Changes apply without a restart.";

const POLICY_HEADER = `# This project's rules for ccloop. A key may also stand in an instance's .env, where it wins.
# ccloop reads this file from the default branch, else from here. Git ignores it in this clone; to share it:
#   git add --force .ccloop-policy.env
# If somebody else commits one first, your lines are kept, and apply wherever that policy does not set the key.`;

export function envTemplate(chosen: Chosen): string {
  const set = Object.entries(chosen).flatMap(([name, value]) => (value ? writeAssignment(name, value) : []));
  const others = Object.entries(MACHINE_OPTIONS).filter(([name]) => !chosen[name]);
  return `${[ENV_HEADER, ...set].join('\n')}\n\n${others.map(([name, option]) => describe(name, option)).join('\n')}`;
}

export function policyTemplate(chosen: Chosen): string {
  const all = Object.entries(POLICY_OPTIONS).map(([name, option]) => describe(name, option, chosen[name]));
  return `${POLICY_HEADER}\n\n${all.join('\n')}`;
}

function describe(name: string, option: Option, value?: string): string {
  const otherwise = option.otherwise ? ` Default: ${option.otherwise}.` : '';
  return `# ${option.help}${otherwise}\n${value ? writeAssignment(name, value) : `# ${name}=${option.default ?? ''}`}\n`;
}

import type { Environment } from '../../processes/spawn.ts';
import { SECOND } from '../../text/time.ts';
import type { TrackerFlags } from '../row.ts';

const API_PATH = '/api/v1';
const TELLING_HOST = /(?:^|[.-])(?:gitea|forgejo)[.-]|^codeberg\.org$/i;
const WEB_ADDRESS = /^(https?:\/\/)(?:[^@/]+@)?([^?#]+?)\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/i;
const SSH_ADDRESS = /^(?:ssh:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+\/|[:/])\/?([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/i;

/** The repository that a clone's address names, and the site that it would be on if that is a Gitea. */
export function placeOf(address: string): { site: string; repo: string; isWeb: boolean } | undefined {
  const [, scheme, root, webRepo] = WEB_ADDRESS.exec(address) ?? [];
  if (webRepo) return { site: `${scheme}${root}`, repo: webRepo, isWeb: true };
  const [, host, repo] = address.includes(':') ? (SSH_ADDRESS.exec(address) ?? []) : [];
  return repo ? { site: `https://${host}`, repo, isWeb: false } : undefined;
}

export function apiOf(siteOrApi: string): string {
  return siteOrApi.endsWith(API_PATH) ? siteOrApi : siteOrApi + API_PATH;
}

export async function recognise(
  origin: string,
  flags: TrackerFlags,
  env?: Environment,
): Promise<TrackerFlags | undefined> {
  const given = typeof flags.GITEA_API_URL === 'string' ? flags.GITEA_API_URL : undefined;
  const place = placeOf(origin);
  const address = given ?? place?.site;
  if (!address || !URL.canParse(address)) return undefined;
  // An address that names some other API is not asked.
  const mayBeSite = given ? place && hostOf(given) === hostOf(place.site) && !given.includes('/api/') : place?.isWeb;
  const isGitea =
    address.endsWith(API_PATH) ||
    TELLING_HOST.test(hostOf(address)) ||
    (env && mayBeSite && (await answersAsGitea(apiOf(address), env)));
  return isGitea ? { GITEA_API_URL: apiOf(address) } : undefined;
}

function hostOf(address: string): string {
  return URL.canParse(address) ? new URL(address).hostname : '';
}

/** It sends no token, since the server may be anything. One that shows nothing to strangers says so in its own words. */
async function answersAsGitea(apiUrl: string, env: Environment): Promise<boolean> {
  const { Proxies } = await import('../../http/proxies.ts');
  try {
    const request = { redirect: 'error', signal: AbortSignal.timeout(5 * SECOND) } as const;
    const reply = await new Proxies(env).fetch(new URL(`${apiUrl}/version`), request);
    const { version, message } = Object(await reply.json());
    return typeof version === 'string' || /^Only signed in user is allowed/.test(message);
  } catch {
    return false;
  }
}

// The proxy variables: those that the instance has, and those that the program gets in their place.
import type { Environment } from '../../processes/spawn.ts';
import { authorityOf, isInSubnet, type Target } from './rules.ts';

const OWN_LOOPBACK = 'localhost,127.0.0.1,::1,0.0.0.0';
/** Each would lead past the runner's proxy, and may hold the password of another. */
const PROXY_VARIABLE = /^(?:npm_config_|yarn_|pip_|cargo_|global_agent_)?(?:(?:https?|all|ftp|no)_?)?proxy$/i;

export function withProxy(env: Environment, port: number): Environment {
  const url = `http://127.0.0.1:${port}`;
  const common = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: OWN_LOOPBACK });
  // Not in JAVA_TOOL_OPTIONS, which makes every JVM print a line that tests may trip over.
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  const after = (name: string, ...options: string[]) => [env[name] ?? [], options].flat().join(' ');
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => name === 'PROXY' || !PROXY_VARIABLE.test(name))),
    ...Object.fromEntries([...common, ...common.map(([name, value]) => [name.toLowerCase(), value])]),
    NODE_USE_ENV_PROXY: '1',
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    GRADLE_OPTS: after('GRADLE_OPTS', ...java),
    MAVEN_OPTS: after('MAVEN_OPTS', ...java, '-Daether.connector.http.useSystemProperties=true'),
  };
}

/** The proxy through which the instance itself would reach the target, if any. */
export function upstreamFor(env: Environment, scheme: 'http' | 'https', target: Target): URL | undefined {
  const read = (name: string) => env[name]?.trim() || env[name.toUpperCase()]?.trim();
  const value = read(`${scheme}_proxy`) || read('all_proxy');
  const exceptions = (read('no_proxy') ?? '').toLowerCase().split(/[\s,]+/);
  if (!value || exceptions.some((entry) => excepts(entry, target))) return undefined;
  const url = value.includes('://') ? value : `http://${value}`;
  // Without the value, which may hold a password.
  if (!URL.canParse(url)) throw new Error(`${scheme.toUpperCase()}_PROXY or ALL_PROXY is not a URL`);
  return new URL(url);
}

function excepts(entry: string, target: Target): boolean {
  if (entry.includes('/')) return isInSubnet(entry, target.host);
  const name = entry.replace(/^\*?\./, '');
  const spellings = [target.host, `[${target.host}]`, authorityOf(target)];
  return entry === '*' || spellings.some((each) => each === name || each.endsWith(`.${name}`));
}

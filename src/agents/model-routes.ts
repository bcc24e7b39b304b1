// Which credentials belong to the address that an agent sends its requests to.
import type { Environment } from '../processes/spawn.ts';
import type { Agent } from './agent.ts';
import type { ModelRoute, Provider } from './provider.ts';
import { PROVIDERS } from './registry.ts';

/** By the provider's name. */
export type ModelRoutes = Record<string, ModelRoute>;

export function providersOf({ provider }: Agent): Provider[] {
  return provider ? [provider] : PROVIDERS;
}

export function routeOf(routes: ModelRoutes, provider: Provider | undefined): ModelRoute {
  return (provider && routes[provider.name]) ?? { variables: [] };
}

/** `written` is what `.env` sets over the shell. `taken` names the accounts' keys, which are theirs alone. */
export function modelRoutes(shell: Environment, written: Environment = {}, taken: readonly string[] = []): ModelRoutes {
  const env = { ...shell, ...written };
  const inFile = (names: string[]) => names.filter((name) => written[name] && !taken.includes(name));
  const inShell = (names: string[]) =>
    names.filter((name) => shell[name] && !(name in written || taken.includes(name)));

  /** A token in the shell is meant for the address in the shell. */
  function gateway(url: string, keys: string[], headers: string[] = []): ModelRoute {
    const address = env[url];
    if (!address || PROVIDERS.some(({ ownAddress }) => ownAddress.test(address))) return { variables: inFile(headers) };
    const isShells = address.replace(/\/$/, '') === shell[url]?.replace(/\/$/, '');
    const isProviders = (name: string) => PROVIDERS.some(({ ownKey }) => ownKey.test(env[name] ?? ''));
    const [token] = [
      ...inFile(keys).filter((name) => url in written || !isProviders(name)),
      ...inShell(isShells ? keys : []).filter((name) => !isProviders(name)),
    ];
    return {
      token,
      variables: [url, ...(token ? [token] : []), ...inFile(headers), ...inShell(isShells ? headers : [])],
    };
  }

  return Object.fromEntries(PROVIDERS.map(({ name, route }) => [name, route({ env, inFile, inShell, gateway })]));
}

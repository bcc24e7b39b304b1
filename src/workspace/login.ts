import type { Environment } from '../processes/spawn.ts';

/** The tracker's token, and the one site that may be sent it, such as `https://github.com`. */
export interface GitLogin {
  site: string;
  token: string;
}

/**
 * Has git fall back on the token where the user has no login of their own for that site. The helper takes the place of
 * the user's and asks them itself, because git would have each of those store the token.
 */
export function withLogin(env: Environment, login: GitLogin | undefined): Environment {
  if (!login) return env;
  const count = Number(env.GIT_CONFIG_COUNT) || 0;
  const own = `GIT_CONFIG_COUNT=${count} git credential fill 2>/dev/null`;
  const fallback = `printf 'username=x-access-token\\npassword=%s\\n' "$CCLOOP_GIT_TOKEN"`;
  const helpers = ['', `!f() { test "$1" = get || return 0; ${own} || ${fallback}; }; f`];
  const settings = helpers.flatMap((helper, at) => [
    [`GIT_CONFIG_KEY_${count + at}`, `credential.${login.site}.helper`],
    [`GIT_CONFIG_VALUE_${count + at}`, helper],
  ]);
  return {
    ...env,
    ...Object.fromEntries(settings),
    GIT_CONFIG_COUNT: String(count + helpers.length),
    CCLOOP_GIT_TOKEN: login.token,
  };
}

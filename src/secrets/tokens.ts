/** Tokens that their issuer marks with a prefix. Each form runs to the token's end, so that no tail is left over. */
const FORMS = [
  // Code hosts and builds
  /ghs_(?:\d{1,20}_|[A-Za-z\d]{1,40}_(?=eyJ))[\w-]{10,}(?:\.[\w-]+){0,4}/,
  /gh[pousr]_[A-Za-z\d]{20,}/,
  /github_pat_(?=[A-Za-z\d]{12})\w{20,}/,
  /gl(?:pat|dt|rt|ptt|cbt|oas|soat|ft|imt|agent)-[\w-]{20,}(?:\.\w{2}\.\w{9}|\.\w{9}\b)?/,
  /(?:ATATT3|ATCTT3)[\w=-]{40,}/,
  /CCIPAT_\w{40,}|bkua_[a-z\d]{40,}/,
  // Models
  /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{16,}/,
  /(?<![_-])sk-[A-Za-z\d]{20,}/,
  /(?:hf|r8|gsk)_[A-Za-z\d]{30,}/,
  /(?:xai|pplx)-[A-Za-z\d]{40,}/,
  /ABSK[A-Za-z\d+/]{100,}={0,2}|bedrock-api-key-[A-Za-z\d+/]{40,}={0,2}/,
  // Package registries
  /npm_[A-Za-z\d]{30,}/,
  /pypi-Ag[\w-]{30,}/,
  /rubygems_[a-f\d]{48,}/,
  /dckr_[po]at_[\w-]{20,}/,
  // Clouds
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /LTAI[A-Za-z\d]{12,24}\b|AKID[A-Za-z\d]{32}\b/,
  /AIza[\w-]{35,}|GOCSPX-[\w-]{24,}|ya29\.(?:c\.)?[\w-]{30,}/,
  /do[opr]_v1_[a-f\d]{64,}/,
  /hv[sb]\.[\w-]{24,}/,
  /dp\.(?:pt|ct|sa|st(?:\.[\w-]{1,35})?)\.[A-Za-z\d]{40,}/,
  /tskey-[a-z]{3,10}-[A-Za-z\d]{8,30}-[A-Za-z\d]{20,}/,
  /(?:nfp_|pul-|sbp_)[A-Za-z\d]{36,}|sb_secret_[\w-]{24,}|dapi[a-f\d]{32}(?:-\d)?\b/,
  /pscale_(?:tkn|pw|oauth)_[\w-]{32,}/,
  /AGE-SECRET-KEY-1[A-Z\d]{58,}|ops_eyJ[\w+/=-]{100,}/,
  // Payments, messages and other services
  /(?:[sr]k_live|whsec)_[A-Za-z\d]{16,}(?:[+/][A-Za-z\d+/]{4,})?={0,2}/,
  /shp(?:at|ca|pa|ss)_[a-f\d]{32,}|sq0(?:atp|csp)-[\w-]{22,}/,
  /(?:xoxe\.)?(?:xox[abcdeprs]|xapp(?=-\d))-[\w-]{10,}/,
  /SG\.[\w-]{22}\.[\w-]{43,}/,
  /\d{8,10}:AA[\w-]{33,}/,
  /(?:lin_api|ntn)_[A-Za-z\d]{40,}|figd_[\w-]{40,}|PMAK-[a-f\d]{24}-[a-f\d]{34,}/,
  /glsa_\w{41,}|(?:glc|sntrys)_eyJ[\w+/=]{30,}|sntryu_[a-f\d]{64,}/,
];

/** No letter or digit comes before a token, unless it ends an escape such as `\n` or `%3D`. */
const START = /(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}))/;

export const TOKEN = new RegExp(`${START.source}(?:${FORMS.map(({ source }) => source).join('|')})`, 'g');

import { expect, test } from 'vitest';
import { isSecretVariable } from '../../src/secrets/secrets.ts';
import { TRACKER_OPTIONS, TRACKERS } from '../../src/trackers/registry.ts';

test("every variable that may hold a tracker's token is one that is withheld from runs", () => {
  const names = TRACKERS.flatMap(({ token }) => (token ? [token.setting, ...token.variables] : []));
  expect(names).toContain('GH_TOKEN');
  expect(names.filter((name) => !isSecretVariable(name))).toEqual([]);
});

test('no two trackers have a setting of the same name', () => {
  expect(TRACKERS.flatMap(({ options }) => Object.keys(options))).toEqual(Object.keys(TRACKER_OPTIONS));
});

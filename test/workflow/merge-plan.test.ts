import { expect, test } from 'vitest';
import { parentsFirst } from '../../src/workflow/merge-plan.ts';

test.for([
  ['no parents', { a: '', b: '' }, 'ab'],
  ['a chain in reverse', { c: 'b', b: 'a', a: '' }, 'abc'],
  ['a diamond', { d: 'bc', x: '', c: 'a', b: 'a', a: '' }, 'abcdx'],
  ['a parent that is not ready', { b: 'a' }, 'b'],
  ['a circle', { a: 'b', b: 'a' }, 'ba'],
])('the merge order with %s', ([, parentsById, order]) => {
  const candidates = Object.entries(parentsById).map(([id, ids]) => ({ id, parents: [...ids].map((id) => ({ id })) }));

  expect(parentsFirst(candidates).map(({ id }) => id)).toEqual([...order]);
});

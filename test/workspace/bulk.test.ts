import { expect, test } from 'vitest';
import { withoutBulk } from '../../src/workspace/bulk.ts';

const many = (count, path) => Array.from({ length: count }, (_, at) => path.replace('*', at));

test.each([
  ['a new folder of source', many(200, 'web/*.js'), ['web'], []],
  ['a new folder of very many files', many(201, 'deps/*/index.js'), ['deps'], ['deps/']],
  ['packages beside new source', ['web/app.js', 'web/node_modules/a/index.js'], ['web'], ['web/node_modules/']],
  ['a Python environment', ['env/pyvenv.cfg', 'env/bin/pip'], ['env'], ['env/']],
  ['packages in a tracked folder', many(300, 'vendor/*/a.go'), many(300, 'vendor/*'), ['vendor/']],
  ['a file in a tracked node_modules', ['test/node_modules/a.js'], ['test/node_modules/a.js'], []],
])('the bulk in %s', (_, paths, roots, bulk) => {
  const files = ['edit.txt', ...paths];
  const kept = files.filter((path) => !bulk.some((folder) => path.startsWith(folder)));
  expect(withoutBulk(files, ['edit.txt', ...roots])).toEqual({ bulk, files: kept });
});

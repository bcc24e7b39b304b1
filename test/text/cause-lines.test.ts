import { expect, test } from 'vitest';
import { causeLinesIn } from '../../src/text/cause-lines.ts';

// biome-ignore format: a table
test.for([
  ['Node', "node:fs:453\n  ^\n\nError: ENOENT: no such file\n    at open (node:fs:453:20)", ['Error: ENOENT: no such file']],
  ['Python', 'FAILED test_a\r\n  File "a.py", line 3, in f\r\nKeyError: \'port\'\r\n', ["KeyError: 'port'", 'FAILED test_a']],
  ['Go', 'panic: nil map\n\nmain.f()\n\t/src/a.go:8 +0x1d', ['panic: nil map']],
  ['Rust', '   Compiling app\nerror[E0425]: cannot find value `x`', ['error[E0425]: cannot find value `x`']],
  ['a shell', '> app test\nsh: 1: vitest: not found', ['sh: 1: vitest: not found']],
  ['a line that repeats', 'TypeError: x\nTypeError: x', ['TypeError: x']],
  ['no sign of a cause', '1\n2\n3\n4\n5\n6\n', ['2', '3', '4', '5', '6']],
  ['nothing', '', []],
])('the cause in the output of %s', ([, output, lines]) => {
  expect(causeLinesIn(output)).toEqual(lines);
});

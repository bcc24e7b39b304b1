// The few lines of a failure's output that a person would look for.
import { head } from './words.ts';

const MOST_LINES = 5;
const LONGEST_LINE = 300;

/** Of JavaScript, Java, Python, Ruby and Go, and the carets that point into a line of source. */
const STACK_FRAME =
  /^\s*(?:at \S.*[:(]|File ".*", line \d|from \S+:\d+:in |\S+\.go:\d+ \+0x|\.\.\. \d+ more|[\^~]+\s*$)/;

/** The strongest first: a named error, then a word for one, then the name of a test that failed. */
const SIGNS = [
  /\b\w*(?:Error|Exception)(?: ?\[\w+\])?: \S|\bE[A-Z]{3,}: |\bpanic(?::|ked at) |^(?:fatal|error)(?:\[\w+\])?: /,
  /\b(?:error|cannot|could not|not found|no such|denied|refused|timed out|expected)\b/i,
  /\bfail|\bnot ok\b|[✗✖×]/i,
];

/** The likeliest cause comes first. With no sign of one, they are the last lines. */
export function causeLinesIn(output: string): string[] {
  const lines = withoutStackFrames(output)
    .map((line) => head(line.trim(), LONGEST_LINE))
    .filter(Boolean);
  const telling = SIGNS.flatMap((sign) => lines.filter((line) => sign.test(line)));
  return telling.length > 0 ? [...new Set(telling)].slice(0, MOST_LINES) : lines.slice(-MOST_LINES);
}

export function withoutStackFrames(output: string): string[] {
  return output
    .trimEnd()
    .split(/\r?\n/)
    .filter((line) => !STACK_FRAME.test(line.slice(0, 1000)));
}

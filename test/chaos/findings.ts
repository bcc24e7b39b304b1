// A trial returns findings: `{name, count, must, holds, cases}`. One with no `must` is only there to be read.

export const noted = (name, count) => ({ name, count, holds: true });
export const exactly = (wanted, name, count) => ({ name, count, must: `${wanted}`, holds: count === wanted });
export const atLeast = (least, name, count) => ({ name, count, must: `${least} or more`, holds: count >= least });
/** `cases` describes each thing that went wrong. */
export const never = (name, cases) => ({ ...exactly(0, name, cases.length), cases });

export const broken = (findings) => findings.filter(({ holds }) => !holds);

export function tabulate(findings) {
  return findings
    .flatMap(({ name, count, must, holds, cases = [] }) => [
      `  ${name.padEnd(52)}${String(count).padStart(7)}${must ? `   must be ${must}` : ''}${holds ? '' : '   FAILED'}`,
      ...cases.slice(0, 8).map((text) => `      ${text}`),
    ])
    .join('\n');
}

// biome-ignore-all lint/suspicious/noControlCharactersInRegex: removing them is this file's job

const UNPRINTABLE = new RegExp(
  [
    // OSC, DCS, SOS, PM and APC carry a string. One that is never terminated takes its line and no more.
    /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x9c|\x1b\\)?/,
    /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]?/,
    /\x1b[ -/]*[0-~]?/,
    /[\x00-\x08\x0b-\x1f\x7f-\x9f]/,
    // These reorder or break the line around them.
    /[\u2028-\u202e\u2066-\u2069\ufeff]/,
  ]
    .map((family) => family.source)
    .join('|'),
  'g',
);

/** The text without anything that a terminal would obey, but for newlines and tabs. */
export function plainText(text: string): string {
  return text.replace(UNPRINTABLE, '');
}

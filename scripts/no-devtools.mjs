// Ink imports React's devtools only to debug itself; the bundle does without them.
export default {};

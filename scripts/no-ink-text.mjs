// Stands in for the libraries with which Ink measures and cuts text. The console gives Ink no text, and loading them
// takes longer than Node takes to start.
function refuse() {
  throw new Error('Ink only lays out the console. Draw text through the `fill` of a Pane or a Strip.');
}

export { refuse as default, refuse as styledCharsFromTokens, refuse as styledCharsToString, refuse as tokenize };

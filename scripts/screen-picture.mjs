// Draws a terminal screen as an SVG.
//
//   tmux capture-pane -p -e -N | node scripts/screen-picture.mjs [--light] > screen.svg
//
// Every run of text is fitted to its cells, and borders and bars are drawn as shapes, so the picture lines up
// whichever fonts its reader has.
import { text as readAll } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { eastAsianWidth } from 'get-east-asian-width';

const [CELL, ROW, MARGIN] = [9, 20, 14];
const FONTS = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono','WenQuanYi Micro Hei',monospace";
/** After the paper and the ink come the colours 31 to 36. */
const THEMES = {
  dark: ['#14171c', '#d5d9e0', '#f0717a', '#8cc570', '#e3bd6d', '#61a8ef', '#c792ea', '#56bfcc'],
  light: ['#ffffff', '#24292f', '#c9252d', '#1a7f37', '#9a6700', '#0969da', '#8250df', '#12808c'],
};
/** Paths from the middle of a cell. */
const [X, Y] = [CELL / 2, ROW / 2];
const BORDERS = {
  '│║': `m0 ${-Y}v${ROW}`,
  '╭╔': `m0 ${Y}v${X - Y}q0 ${-X} ${X} ${-X}`,
  '╮╗': `m0 ${Y}v${X - Y}q0 ${-X} ${-X} ${-X}`,
  '╰╚': `m0 ${-Y}v${Y - X}q0 ${X} ${X} ${X}`,
  '╯╝': `m0 ${-Y}v${Y - X}q0 ${X} ${-X} ${X}`,
};
/** A style, a stretch of border, of spaces or of ASCII words, a flag, or one character. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: tmux writes styles as escape codes
const PIECES = /\x1b\[([\d;]*)m|─+|═+| +|[!-~]+(?: [!-~]+)*\p{M}*|\p{RI}{2}|.\p{M}*/gsu;
const SGR = {
  0: { bold: false, dim: false, underline: false, inverse: false, colour: 0 },
  1: { bold: true },
  2: { dim: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  24: { underline: false },
  27: { inverse: false },
  39: { colour: 0 },
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((colour) => [30 + colour, { colour }])),
};

export function screenPicture(screen, { light = false } = {}) {
  const [paper, ...inks] = THEMES[light ? 'light' : 'dark'];
  const cells = cellsOf(screen);
  const width = Math.max(0, ...cells.map((cell) => cell.column + cell.width)) * CELL + 2 * MARGIN;
  const height = screen.replace(/\n$/, '').split('\n').length * ROW + 2 * MARGIN;
  const layers = { shapes: new Map(), letters: new Map() };
  const add = (layer, attributes, markup) => layer.set(attributes, (layer.get(attributes) ?? '') + markup);

  for (const { piece, column, row, width, bold, dim, underline, inverse, colour } of cells) {
    const [x, y] = [MARGIN + column * CELL, MARGIN + row * ROW];
    const block = (tall) => `M${x} ${y + ROW}v${-tall}h${width * CELL}v${tall}z`;
    const ink = inverse ? paper : inks[colour];
    const faint = dim ? ' opacity=".6"' : '';
    const border = /^[─═]/.test(piece)
      ? `m${-X} 0h${width * CELL}`
      : Object.entries(BORDERS).find(([characters]) => characters.includes(piece))?.[1];
    const eighths = '▁▂▃▄▅▆▇█'.indexOf(piece) + 1;
    if (inverse) add(layers.shapes, `fill="${inks[colour]}"`, block(ROW));
    if (underline) add(layers.shapes, `fill="${ink}"`, block(1.5));
    if (border) {
      const heavy = /[═-╝]/.test(piece) ? ' stroke-width="2.5"' : '';
      add(layers.shapes, `fill="none" stroke="${ink}"${faint}${heavy}`, `M${x + X} ${y + Y}${border}`);
    } else if (eighths) add(layers.shapes, `fill="${ink}"`, block((ROW * eighths) / 8));
    else if (piece.trim()) {
      const escaped = piece.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
      const fitted = piece.length > 2 ? ` textLength="${width * CELL}"` : '';
      const letter = `<text x="${x + width * X}" y="${y + 15}"${fitted}>${escaped}</text>`;
      add(layers.letters, `fill="${ink}"${faint}${bold ? ' font-weight="bold"' : ''}`, letter);
    }
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="15" text-anchor="middle">`,
    `<rect width="${width}" height="${height}" rx="8" fill="${paper}"/>`,
    ...[...layers.shapes].map(([attributes, path]) => `<path ${attributes} d="${path}"/>`),
    ...[...layers.letters].map(([attributes, letters]) => `<g ${attributes}>${letters}</g>`),
    '</svg>\n',
  ].join('\n');
}

function cellsOf(screen) {
  const cells = [];
  const pen = { ...SGR[0], row: 0, column: 0 };
  for (const [piece, codes] of screen.matchAll(PIECES)) {
    if (codes !== undefined) Object.assign(pen, ...codes.split(';').map((code) => SGR[Number(code)]));
    else if (piece === '\n') Object.assign(pen, { row: pen.row + 1, column: 0 });
    else {
      const width = [...piece.replace(/\p{M}/gu, '')].reduce((sum, one) => sum + eastAsianWidth(one.codePointAt(0)), 0);
      cells.push({ ...pen, piece, width });
      pen.column += width;
    }
  }
  return cells;
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  process.stdout.write(screenPicture(await readAll(process.stdin), { light: process.argv.includes('--light') }));
}

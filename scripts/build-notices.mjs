import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(?:licen[cs]e|copying|notice)(?!.*\.js$)/i;

/** The licences of the libraries that went into the bundle, which must travel with their code. */
export function licenceNotices(root, metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []));
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))).sort());
  const heading = 'The programs in this folder contain the following libraries.';
  return `${[heading, ...notices].join(`\n\n${'='.repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author, repository } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .map(read);
  const credit = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join(', ');
  return `${name} ${version} (${license})\n\n${texts.join('\n\n') || `Copyright its authors: ${credit}\nIts package names this licence and leaves out the text.`}`;
}

import { fileURLToPath } from 'node:url';

const JSONC = 'jsonc-parser/lib/esm/main.js';

/** esbuild's options for leaving packages out of a bundle, but for the one whose imports Node cannot resolve. */
export const externalPackages = {
  packages: 'external',
  alias: { [JSONC]: fileURLToPath(import.meta.resolve(JSONC)) },
};

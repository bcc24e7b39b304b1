import { join } from 'node:path';
import { copyFilesInto } from './copied-files.ts';
import { createFolder, deleteFolder } from './folder.ts';
import type { Git } from './git.ts';
import { privateDirOf } from './remove.ts';
import type { Workspace } from './workspace.ts';

/** Checkouts in which nothing is kept: for tests, reviews and trial merges. */
export class ThrowAways {
  readonly #workspace: Workspace;
  readonly #root: string;
  readonly #gitIn: (dir: string) => Git;

  constructor(workspace: Workspace, root: string, gitIn: (dir: string) => Git) {
    this.#workspace = workspace;
    this.#root = root;
    this.#gitIn = gitIn;
  }

  /** Checks out the commit, or else the base. */
  async open(name: string, base: string, commit?: string, { withCopies = false } = {}): Promise<string> {
    const [mirror, git] = [await this.#workspace.mirror(), this.#gitIn(this.folderOf(name))];
    await mirror.update(base);
    await createFolder(git, mirror, base, commit);
    if (withCopies) await copyFilesInto(git, mirror.clone, await this.#workspace.copiedFiles.list());
    return git.dir;
  }

  async remove(name: string): Promise<void> {
    await deleteFolder(privateDirOf(this.folderOf(name)));
    await deleteFolder(this.folderOf(name));
  }

  folderOf(name: string): string {
    return join(this.#root, `for-${encodeURIComponent(name)}`);
  }
}

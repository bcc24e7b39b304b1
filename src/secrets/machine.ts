/** What would tell a reader about this machine: its folders, its user's name and its addresses. */
export interface Machine {
  /** A path in one of these is hidden, but for its file name. */
  folders: readonly string[];
  /** So is a path with one of these in it. */
  userNames: readonly string[];
  hasAddress(address: string): boolean;
}

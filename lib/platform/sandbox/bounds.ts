const MIB = 1024 * 1024;

/** The limits on one command that are the same everywhere. */
export const BOUNDS = {
  changedFiles: 1000,
  changedBytes: 20 * MIB,
  /** This counts temporary files and packages too. */
  newFiles: 60_000,
  outputBytes: 16 * MIB,
  /** The most output that the model is shown. */
  shownChars: 30_000,
  /** The most output that a watch compares. */
  watchedChars: 1_000_000,
  requestBytes: 16 * MIB,
  requestsAtOnce: 8,
};

/** A folder of npm's packages, which are kept apart from the workspace. */
export const PACKAGE_FOLDER = /^(.*?\/)??node_modules(?=\/|$)/s;

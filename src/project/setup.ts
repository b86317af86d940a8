/** What one part of `spx init` or `spx uninstall` did. Running a part twice changes nothing. */
export interface SetupResult {
  /** Files that it wrote, relative to the root. */
  changed: string[];
  notes: string[];
  /** The command to run now. */
  next?: string | undefined;
}

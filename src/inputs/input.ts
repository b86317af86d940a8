/** Something that a test can depend on. The subject is a stored path unless it says otherwise. */
export type InputKind =
  /** Content, or absence. */
  | 'file'
  /** Whether it exists, as what, and where it leads. */
  | 'path'
  /** Its permissions, and when it was last written. */
  | 'mode'
  | 'time'
  /** The names in a folder. */
  | 'folder'
  /** The same without records: what the runner listed must not be outdated by recording the result. */
  | 'folder-of-sources'
  /** The names and content of all below a path. */
  | 'subtree'
  /** The files that an import of this extensionless path could find. */
  | 'stem'
  /** Which config files there are in this folder and above. */
  | 'js-config'
  | 'python-config'
  /** What loading a Python module does to its process. The subject is `PATH:FUNCTIONS THAT RAN ON LOAD`. */
  | 'load-effects'
  /** The interpreter that is found from this folder. */
  | 'python'
  /** The names of all files, ignored ones too, that match the subject, a regular expression. */
  | 'names'
  /** The names and content of the files that match the subject, globs from the config as JSON. */
  | 'declared'
  /** The files called `package.json` that do not parse. No subject. */
  | 'broken-manifests'
  /** All that a build might read. The subject is the config's feature list, which is left out. */
  | 'sources'
  | 'env'
  /** Every variable whose name starts with the subject. */
  | 'env-prefix'
  /** One part of a module: its outline, or the body of one function. */
  | 'code';

export interface CodePart {
  /** The function's position, such as `2.0` for the first one nested in the third. Empty for the outline. */
  id: string;
  name: string;
  /** The digest of the whole file. While that is the same, nothing needs parsing. */
  file: string;
}

/** A tuple, since the cache holds tens of thousands. */
export type Input = readonly [kind: InputKind, subject: string, digest: string, part?: CodePart];

export const ABSENT = 'absent';

/** The path in the subject of `load-effects`. */
export function moduleOf(subject: string): string {
  return subject.slice(0, subject.lastIndexOf(':'));
}

export function describeInput([kind, subject, , part]: Input): string {
  if (part) return part.id ? `function ${part.name} in ${subject}` : `outline ${subject}`;
  if (kind === 'sources') return 'the sources of the build';
  return `${kind} ${subject}${kind === 'env-prefix' ? '*' : ''}`;
}

export function describeChange([kind, subject, before, part]: Input, now: string): string {
  const verb = before === ABSENT ? 'appeared' : now === ABSENT ? 'is gone' : 'changed';
  switch (kind) {
    case 'file':
    case 'path':
    case 'subtree':
      return `${subject} ${verb}`;
    case 'mode':
    case 'time':
      return `the ${kind === 'mode' ? 'permissions' : 'time'} of ${subject} changed`;
    case 'code':
      return part?.id && now !== ABSENT
        ? `function ${part.name} in ${subject} changed`
        : `${subject} ${verb}`;
    case 'folder':
    case 'folder-of-sources':
      return `a file was added to or removed from ${subject}/`;
    case 'stem':
      return `an import of ${subject} found ${before === ABSENT ? 'nothing' : before} and now finds ${now === ABSENT ? 'nothing' : now}`;
    case 'js-config':
    case 'python-config':
      return `a config file appeared or vanished in or above ${subject}/`;
    case 'load-effects':
      return `what ${moduleOf(subject)} does when it is loaded changed`;
    case 'python':
      return 'another Python interpreter is in use';
    case 'names':
      return 'a file that it might import was added or removed';
    case 'declared':
      return `one of its declared inputs changed: ${(JSON.parse(subject) as string[]).join(', ')}`;
    case 'broken-manifests':
      return 'a package.json was broken or mended';
    case 'sources':
      return "it uses a build's output, and a source has changed since";
    case 'env':
      return `the environment variable ${subject} ${verb}`;
    case 'env-prefix':
      return subject
        ? `an environment variable ${subject}* changed`
        : 'the environment changed, and it reads all of it';
  }
}

import { parentPath } from '../../project/paths';
import { shellQuote } from '../../project/process';
import type { Kind } from '../protected';
import type { Objection } from './objection';

const ASK = 'Tell the person what should change, and why.';

/** The objection to writing or deleting a protected file as a whole. */
export function handsOff(kind: Kind, file: string): Objection {
  const because = (reason: string, instead: string): Objection => ({
    file,
    reason: `${file} ${reason}.`,
    instead,
  });
  switch (kind) {
    case 'list':
      return because(
        'is the feature list, which shell commands may not rewrite or remove',
        'Run "spx feature next" to see what proves an entry, and "spx feature verify ID" to pass it. For notes and new entries, use your edit tool or "spx feature add".',
      );
    case 'record':
      return because(
        'is a record of passing tests, which only spx writes or removes',
        `Run "spx record ${shellQuote(parentPath(file))}". Dropping a recorded test is for the person to do.`,
      );
    case 'receipt':
      return because(
        'holds evidence of passes, which only spx writes or removes',
        'Run "spx feature verify ID".',
      );
    case 'scenario':
      return because(
        'is the state of a test run, which only spx writes or removes',
        'Use "spx scenario validate", "skip" or "reset".',
      );
    case 'config':
      return because('sets the rules for passes, so only a person may change it', ASK);
    case 'hooks':
      return because(
        "holds spx's hooks, which only a person may change or switch off",
        `Change other settings with your edit tool, and leave spx's entries as they are. ${ASK}`,
      );
    case 'view':
      return because(
        'says that a screenshot was viewed, which only spx notes',
        'View it with your image tool.',
      );
    case 'local':
      return because("is spx's own state", 'Leave it as it is. To run tests afresh, use "spx check".');
  }
}

import { usageError } from '../../project/errors';
import { suggest } from '../../project/suggest';
import { defineCommand } from '../command';
import { candidates, SCRIPTS } from '../completions';

export const command = defineCommand({
  summary: 'Print the completion script for bash, zsh or fish',
  args: 'SHELL',
  options: { after: { help: 'For the script: list what can follow these words', value: 'WORDS' } },
  examples: ['source <(spx completions bash)', 'spx completions fish > ~/.config/fish/completions/spx.fish'],
  async run({ args: [word = ''], options: { after } }) {
    if (after !== undefined) {
      const words = candidates(after.split(/\s+/).filter(Boolean), word);
      return { holds: true, json: { ok: true, words }, text: () => words };
    }
    if (!Object.hasOwn(SCRIPTS, word))
      throw usageError(`there is no script for "${word}"`, suggest(word, Object.keys(SCRIPTS)));
    const script = SCRIPTS[word as keyof typeof SCRIPTS];
    return { holds: true, json: { ok: true, script }, text: () => script };
  },
});

#!/usr/bin/env node
// Hooks run before and after each tool call of an agent, so they have a bundle of their own with no CLI in it.
const words = process.argv.slice(2);

if (words[0] === 'hook' && words.length === 2 && !words[1]?.startsWith('-')) {
  require(`${__dirname}/hook.cjs`);
} else {
  const { main } = require(`${__dirname}/cli.cjs`) as typeof import('./main');
  void main(words).then((exitCode) => (process.exitCode = exitCode));
}

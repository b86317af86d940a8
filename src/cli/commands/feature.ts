import type { Group } from '../command';
import { add, block, fail, init, reopen } from '../feature/edit';
import { shot, verify } from '../feature/prove';
import { list, next, show } from '../feature/read';

export const command: Group = {
  summary: 'Keep a feature list in which "passed" always has evidence',
  commands: { init, add, list, next, show, shot, verify, fail, block, reopen },
};

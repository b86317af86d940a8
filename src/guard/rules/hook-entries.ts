/** spx's part of a host's settings file. Pure. */
import { type ParseError, parse } from 'jsonc-parser';
import { isDeepStrictEqual } from 'node:util';
import { type Fields, isFields } from '../../features/list/model';
import { withoutBom } from '../../project/files';
import type { Text } from '../protected';

const SPX_HOOK = /\bspx(-ledger|\.cjs)?["']? hook (claude|codex|gemini)\b/;

export interface HookEntry {
  event: string;
  matcher: unknown;
  handler: Fields;
  /** Its place among the event's groups, and in its group. */
  position: [group: number, handler: number];
}

/** `undefined` for text that is not a JSON object. Comments are allowed, as Gemini CLI allows them. */
export function parseSettings(text: Text): Fields | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(withoutBom(text ?? '').trim() || '{}', errors);
  return errors.length === 0 && isFields(value) ? value : undefined;
}

export function spxEntries(settings: Fields | undefined): HookEntry[] {
  return Object.entries(fieldsOf(settings?.hooks)).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupAt) =>
      listOf(fieldsOf(group).hooks).flatMap((item, handlerAt): HookEntry[] => {
        const handler = fieldsOf(item);
        if (!SPX_HOOK.test([handler.command, ...listOf(handler.args)].join(' '))) return [];
        return [{ event, matcher: fieldsOf(group).matcher, handler, position: [groupAt, handlerAt] }];
      }),
    ),
  );
}

/** The top-level keys that stop spx's hooks from running. */
export function offSwitches(settings: Fields | undefined): string[] {
  const { enabled, disabled } = fieldsOf(settings?.hooksConfig);
  const switches = {
    disableAllHooks: Boolean(settings?.disableAllHooks),
    hooksConfig: enabled === false || listOf(disabled).some((name) => /\bspx\b/.test(String(name))),
    enabledPlugins: pluginSetting(settings) === false,
  };
  return Object.entries(switches).flatMap(([key, isOff]) => (isOff ? key : []));
}

/** Whether these settings switch spx's Claude Code plugin on or off, if they name it. */
export function pluginSetting(settings: Fields | undefined): unknown {
  return Object.entries(fieldsOf(settings?.enabledPlugins)).find(([name]) => name.startsWith('spx@'))?.[1];
}

/** The top-level keys under which a change removes, alters or switches off one of spx's hooks. */
export function weakenedHookKeys(before: Text, after: Text): string[] {
  const [earlier, later] = [parseSettings(before), parseSettings(after)];
  const kept = spxEntries(later);
  const isKept = (entry: HookEntry): boolean =>
    kept.some((other) => isDeepStrictEqual({ ...other, position: 0 }, { ...entry, position: 0 }));
  const keys = offSwitches(later).filter((key) => !offSwitches(earlier).includes(key));
  if (!spxEntries(earlier).every(isKept)) keys.push('hooks');
  if (pluginSetting(earlier) && pluginSetting(later) === undefined) keys.push('enabledPlugins');
  return keys;
}

function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

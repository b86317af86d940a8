import type { Plugin } from 'rolldown';

const PREFIX = '\0held:';

/**
 * For code that runs beside users' tests, which mock and spy on `fs` and `path`. A bundle would look each
 * named import up on every call, and find the mock. With this it keeps what was there when it loaded.
 */
export const holdBuiltins: Plugin = {
  name: 'hold-builtins',
  resolveId: (id) => (id === 'node:fs' || id === 'node:path' ? PREFIX + id : null),
  load(id) {
    if (!id.startsWith(PREFIX)) return null;
    const builtin = id.slice(PREFIX.length);
    const held = Object.keys(process.getBuiltinModule(builtin) ?? {}).map(
      (name) => `export const ${name} = /* @__PURE__ */ Reflect.get(builtin, '${name}');`,
    );
    return `const builtin = process.getBuiltinModule('${builtin}');\nexport default builtin;\n${held.join('\n')}`;
  },
};

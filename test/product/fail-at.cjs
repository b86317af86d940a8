// Preloaded into spx. `FAIL_AT="7 ENOSPC"` cuts the seventh write short and fails it and all later ones,
// and `FAIL_AT="7 SIGKILL"` dies in the middle of it. Without the variable, it counts the writes.
const fs = require('node:fs');

const [at, how] = process.env.FAIL_AT?.split(' ') ?? [];
const { writeFileSync } = fs;
let writes = 0;

for (const name of ['writeFileSync', 'renameSync']) {
  const original = fs[name];
  fs[name] = (path, content, ...rest) => {
    // Waiting for the file system's clock takes a different number of writes each time.
    if (!String(path).endsWith('/clock')) writes++;
    if (!(writes >= Number(at))) return original(path, content, ...rest);
    if (name === 'writeFileSync' && how !== 'EROFS')
      writeFileSync(path, content.slice(0, content.length / 2), ...rest);
    if (how === 'SIGKILL') process.kill(process.pid, how);
    throw Object.assign(new Error(`${how}: ${name} '${path}'`), { code: how, syscall: name });
  };
}
if (!at) process.on('exit', () => console.error(`writes: ${writes}`));

// Preloaded into spx: sends it SIGKILL at its Nth change to the disk, halfway through if that is a write.
const fs = require('node:fs');

let remaining = Number(process.env.KILL_AT);
for (const name of [
  'writeFileSync',
  'chmodSync',
  'renameSync',
  'mkdirSync',
  'unlinkSync',
  'rmdirSync',
  'rmSync',
]) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    if (--remaining === 0) {
      if (name === 'writeFileSync') original(path, rest[0].slice(0, rest[0].length / 2), rest[1]);
      process.kill(process.pid, 'SIGKILL');
    }
    return original(path, ...rest);
  };
}

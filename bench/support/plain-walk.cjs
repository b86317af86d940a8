const { createHash } = require('node:crypto');
const { readdirSync, readFileSync } = require('node:fs');

const hashes = new Map();

function walk(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) walk(path);
    else hashes.set(path, createHash('sha1').update(readFileSync(path)).digest('hex'));
  }
}

walk('spx');
walk('src');
console.log(hashes.size);

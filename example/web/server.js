// Serves the shop on this machine only: node web/server.js
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';

const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/web/shop.css', ['shop.css', 'text/css']],
  ['/web/shop.js', ['shop.js', 'text/javascript']],
  ['/src/cart.js', ['../src/cart.js', 'text/javascript']],
]);
const port = Number(process.env.PORT ?? 5173);

createServer(async (request, response) => {
  const [file, type] = FILES.get(request.url.split('?')[0]) ?? [];
  if (!file) return response.writeHead(404).end('Not found');
  const body = await readFile(new URL(file, import.meta.url));
  response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
}).listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${port}`));

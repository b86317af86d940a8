type Content = string | Uint8Array;

// Loading node:crypto costs a tenth of a quick command's time, so it waits for the first hash.
let crypto: typeof import('node:crypto') | undefined;

function hexDigest(algorithm: string, content: Content): string {
  crypto ??= process.getBuiltinModule('node:crypto');
  return crypto.hash(algorithm, content, 'hex');
}

export function sha256(content: Content): string {
  return hexDigest('sha256', content);
}

/** What `git hash-object` prints for the LF form of a text, so a CRLF checkout has the same ids. */
export function blobId(content: string | Buffer): string {
  if (typeof content === 'string') {
    const text = content.replaceAll('\r\n', '\n');
    return hexDigest('sha1', `blob ${Buffer.byteLength(text)}\0${text}`);
  }
  const bytes = content.includes('\r\n')
    ? Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')
    : content;
  return hexDigest('sha1', Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
}

/** Unique among live processes and never reused in practice. Not a secret. */
export function uniqueName(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2)}`;
}

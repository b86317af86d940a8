import { PNG } from 'pngjs';

const SIGNATURE = '89504e470d0a1a0a';
const MAX_PIXELS = 100_000_000;
/** Differences in a colour channel up to this are not seen. */
const FAINT = 8;
/** A short word in small type covers more pixels than this. */
const SPECK = 20;

/** Why these bytes show nothing, as the end of a sentence about the file. `undefined` for a real picture. */
export function imageFault(bytes: Buffer): string | undefined {
  if (bytes.length < 24 || bytes.toString('hex', 0, 8) !== SIGNATURE) return 'is not a PNG image';
  if (bytes.readUInt32BE(16) * bytes.readUInt32BE(20) > MAX_PIXELS) return 'has more than 100 million pixels';
  let pixels: Buffer;
  try {
    pixels = PNG.sync.read(bytes).data;
  } catch {
    return 'is a damaged PNG image';
  }
  return isBlank(pixels) ? 'is blank' : undefined;
}

/** Whether RGBA pixels are all of one colour, but for a speck. */
function isBlank(pixels: Buffer): boolean {
  const channel = (at: number, offset: number): number => {
    const opacity = (pixels[at + 3] as number) / 255;
    return (pixels[at + offset] as number) * opacity + 255 * (1 - opacity);
  };
  const differ = (a: number, b: number): boolean =>
    pixels.readInt32LE(a) !== pixels.readInt32LE(b) &&
    [0, 1, 2].some((offset) => Math.abs(channel(a, offset) - channel(b, offset)) > FAINT);
  const total = pixels.length / 4;
  const enough = Math.min(SPECK, Math.ceil(total / 10));
  const standsOut = (background: number): boolean => {
    let marks = 0;
    for (let at = 0; at < pixels.length && marks < enough; at += 4) if (differ(at, background)) marks++;
    return marks >= enough;
  };
  // Any one pixel may be the speck itself, so two are tried as the background.
  return total === 0 || !standsOut(0) || !standsOut(Math.floor(total / 2) * 4);
}

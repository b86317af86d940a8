import { fileStem } from '../list/ids';
import { besideListOrAtRoot, SCREENSHOTS } from '../locate';

/** Where spx saves an entry's screenshot, relative to the root. */
export function screenshotFile(listFile: string, id: string): string {
  return `${besideListOrAtRoot(listFile, SCREENSHOTS)[0]}/${fileStem(id)}.png`;
}

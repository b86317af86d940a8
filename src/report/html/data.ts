import type { Claims, Kind } from '../claim';

/** What the document hands to its script. */
export interface PageData {
  project: string;
  origin: string;
  sources: Partial<Record<Kind, string>>;
  claims: Claims;
  /** By the id of a feature. */
  pictures: [id: string, picture: Picture][];
}

export interface Picture {
  /** A `data:` URL. Absent where the picture cannot be shown, and the caption then says why. */
  url?: string;
  caption: string;
}

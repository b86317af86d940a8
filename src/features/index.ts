export { type Added, addFeature, type AddOptions } from './add';
export type { Receipt } from './evidence/receipt';
export { initFeatures, type Initialized, type InitOptions as InitFeaturesOptions } from './init';
export type { EvidenceKind, FeatureStatus, Step, Verify } from './list/model';
export { type Marked, markFeature, type MarkOptions } from './mark';
export { type FeatureOverview, featureOverview } from './overview';
export {
  type FeatureDetail,
  type FeatureListing,
  type FeatureRow,
  listFeatures,
  type NextFeature,
  nextFeature,
  showFeature,
} from './query';
export { shootFeature, type ShotOptions, type ShotResult } from './shot';
export { type Verification, verifyFeatures, type VerifyOptions, type VerifyResult } from './verify';

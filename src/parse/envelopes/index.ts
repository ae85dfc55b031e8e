import { byFirstByte } from '../syntax/bytes';
import { compose, kubectlPrefix, stern, sternJson, sternNamespaces, timestamp } from './clients';
import type { Envelope } from './envelope';
import { journalJson, syslog } from './journal';
import { awsTail, cloudWatch, loki, lokiJson, shipped } from './log-stores';
import { grep, margin } from './pastes';
import { cri, docker, k0s } from './runtimes';

/** The first to claim a line gets it, so those that start alike are listed from the longest prefix down. */
export const ENVELOPES: readonly Envelope[] = [
  cri,
  docker,
  journalJson,
  lokiJson,
  sternJson,
  cloudWatch,
  shipped,
  k0s,
  kubectlPrefix,
  syslog,
  loki,
  awsTail,
  timestamp,
  compose,
  stern,
  sternNamespaces,
  grep,
  margin,
];

export const envelopesFor = byFirstByte(ENVELOPES);

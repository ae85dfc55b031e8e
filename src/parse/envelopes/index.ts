import { byFirstByte } from '../by-first-byte';
import { awsTail, cloudWatch } from './cloudwatch';
import { compose } from './compose';
import { cri } from './cri';
import { docker } from './docker';
import type { Envelope } from './envelope';
import { grep } from './grep';
import { journalJson } from './journal-json';
import { k0s } from './k0s';
import { kubectlPrefix } from './kubectl-prefix';
import { loki, lokiJson } from './loki';
import { margin } from './margin';
import { shipped } from './shipped';
import { stern, sternJson, sternNamespaces } from './stern';
import { syslog } from './syslog';
import { timestamp } from './timestamp';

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

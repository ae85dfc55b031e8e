import { aggregatedApi } from './aggregated-api';
import { apiserverUnreachable } from './apiserver-unreachable';
import { auditFailing } from './audit-failing';
import { authentication } from './authentication';
import { certificate } from './certificate';
import { clientThrottling } from './client-throttling';
import { conversionWebhook } from './conversion-webhook';
import { crash } from './crash';
import { encryption } from './encryption';
import { errorBurst } from './error-burst';
import { etcdErrors } from './etcd-errors';
import { etcdLeader } from './etcd-leader';
import { etcdQuota } from './etcd-quota';
import { etcdSlow } from './etcd-slow';
import { etcdUnreachable } from './etcd-unreachable';
import { handlerTimeout } from './handler-timeout';
import { healthCheck } from './health-check';
import { leaderElection } from './leader-election';
import { panic } from './panic';
import { restart } from './restart';
import type { Rule } from './rule';
import { serverErrors } from './server-errors';
import { shutdown } from './shutdown';
import { slowRequests } from './slow-requests';
import { startFailed } from './start-failed';
import { storageStall } from './storage-stall';
import { throttling } from './throttling';
import { watchChurn } from './watch-churn';
import { webhookFailing } from './webhook-failing';
import { webhookSlow } from './webhook-slow';

/** Causes come before their symptoms, since findings of one severity are listed in this order. */
const KNOWN_FAULTS: readonly Rule[] = [
  crash,
  startFailed,
  etcdQuota,
  storageStall,
  webhookFailing,
  webhookSlow,
  restart,
  etcdUnreachable,
  etcdLeader,
  etcdSlow,
  certificate,
  encryption,
  conversionWebhook,
  panic,
  aggregatedApi,
  etcdErrors,
  leaderElection,
  authentication,
  throttling,
  auditFailing,
  apiserverUnreachable,
  handlerTimeout,
  healthCheck,
  serverErrors,
  slowRequests,
  watchChurn,
  clientThrottling,
  shutdown,
];

export const RULES: readonly Rule[] = [...KNOWN_FAULTS, errorBurst(KNOWN_FAULTS)];

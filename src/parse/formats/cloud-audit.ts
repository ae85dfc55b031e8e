import { parseDuration } from '../../text/duration';
import { asObject, parseJson, parseObject, stringAt, valueAt, type JsonObject } from '../syntax/json';
import { decodeAuditEvent, indexAuditEvent } from './audit';
import type { Format } from './format';

const GOOGLE_METHOD = /methodName": ?"io\.k8s\./;
/** Google records gRPC's code in place of the HTTP status. Indexed by that code. */
const HTTP_STATUSES = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];
const TOTAL_LATENCY = 'apiserver.latency.k8s.io/total';

/** A Kubernetes audit event that a cloud has rewritten: Google's AuditLog, and the rows of Azure's AKSAudit table. */
export const cloudAudit: Format = {
  name: 'audit-cloud',
  examples: [
    '{"protoPayload":{"methodName":"io.k8s.core.v1.pods.list","resourceName":"core/v1/pods"},"timestamp":"2026-05-09T16:49:05Z"}',
    '{"AuditId":"a1","Stage":"ResponseComplete","RequestUri":"/api/v1/pods","Verb":"list"}',
  ],
  lead: /\{/,
  isFallback: true,
  isDistinctive: true,
  starts: (line) =>
    (line.includes('"protoPayload') && GOOGLE_METHOD.test(line)) ||
    (line.includes('"AuditId":') && line.includes('"RequestUri":')),
  index(event, context) {
    const entry = toAuditEvent(event.text);
    indexAuditEvent(event, entry, context);
    // Google drops the time of receipt, so only a slow request has a latency.
    if (event.isRequest)
      event.durationMs ||= parseDuration(stringAt(asObject(entry.annotations) ?? {}, TOTAL_LATENCY) ?? '');
  },
  decode: (text) => decodeAuditEvent(toAuditEvent(text)),
};

function toAuditEvent(text: string): JsonObject {
  const entry = parseObject(text) ?? {};
  const event = 'AuditId' in entry ? fromAzure(entry) : fromGoogle(entry);
  return Object.fromEntries(Object.entries(event).filter(([, value]) => value !== undefined));
}

function fromGoogle(entry: JsonObject): JsonObject {
  const payload = (path: string): unknown => valueAt(entry, `protoPayload.${path}`);
  const name = String(payload('resourceName') ?? '');
  const [isFirst, isLast] = ['first', 'last'].map((key) => String(valueAt(entry, `operation.${key}`)) === 'true');
  const status = payload('response.kind') === 'Status' ? payload('response.code') : undefined;
  const ip = payload('requestMetadata.callerIp');
  const [, group, rest] = /^([^/]+)\/(v\d[^/]*\/.*)/.exec(name) ?? [];
  return {
    auditID: valueAt(entry, 'operation.id', 'insertId'),
    stage: isFirst && !isLast ? 'ResponseStarted' : 'ResponseComplete',
    requestURI: group === undefined ? `/${name}` : `${group === 'core' ? '/api' : `/apis/${group}`}/${rest}`,
    verb: String(payload('methodName')).split('.').at(-1),
    user: { username: payload('authenticationInfo.principalEmail') ?? '' },
    sourceIPs: ip === undefined ? undefined : [ip],
    userAgent: payload('requestMetadata.callerSuppliedUserAgent'),
    responseStatus: {
      code: status ?? HTTP_STATUSES[Number(payload('status.code') ?? 0)] ?? 0,
      message: payload('status.message') ?? '',
    },
    requestObject: payload('request'),
    responseObject: payload('response'),
    stageTimestamp: entry.timestamp,
    annotations: entry.labels,
  };
}

function fromAzure(row: JsonObject): JsonObject {
  // A query's result has the nested columns as JSON text.
  const nested = (value: unknown): unknown => (typeof value === 'string' ? parseJson(value) : value);
  return {
    auditID: row.AuditId,
    stage: row.Stage,
    requestURI: row.RequestUri,
    verb: row.Verb,
    user: nested(row.User),
    sourceIPs: nested(row.SourceIps),
    userAgent: row.UserAgent,
    objectRef: nested(row.ObjectRef),
    responseStatus: nested(row.ResponseStatus),
    requestObject: nested(row.RequestObject),
    responseObject: nested(row.ResponseObject),
    requestReceivedTimestamp: row.RequestReceivedTime,
    stageTimestamp: valueAt(row, 'StageReceivedTime', 'TimeGenerated', 'timestamp'),
    annotations: nested(row.Annotations),
  };
}

import { DURATION_KEYS, ETCD_REQUEST_KEYS, LEVEL_KEYS } from '../formats/structured';
import { SUBJECT_KEYS } from '../kubernetes/subject';
import { Dialect, Role } from './assembly/interface';

type Roles = readonly (readonly [Role, readonly string[]])[];

const KLOG_ROLES: Roles = [
  [Role.Uri, SUBJECT_KEYS.uris],
  [Role.StorageKey, SUBJECT_KEYS.storageKeys],
  [Role.Reference, SUBJECT_KEYS.references],
  [Role.Whole, [...SUBJECT_KEYS.others, 'verb', 'resp', 'hijacked']],
  [Role.Duration, ['latency']],
];

/** The keys whose values the general parser reads as it loads. The scanner passes over the values of all others. */
export const KEY_ROLES: readonly (readonly [Dialect, Roles])[] = [
  [Dialect.Klog, KLOG_ROLES],
  [
    Dialect.KlogJson,
    [
      ...KLOG_ROLES,
      [Role.Whole, ['caller', 'v', 'message', '@message', ...LEVEL_KEYS, ...ETCD_REQUEST_KEYS]],
      [Role.Message, ['msg']],
      [Role.Phrases, ['err']],
      [Role.Duration, DURATION_KEYS],
      [Role.Unsure, ['ts']],
    ],
  ],
  [
    Dialect.Trace,
    [
      [Role.Uri, ['url']],
      [Role.StorageKey, ['key']],
      [Role.Whole, ['resource', 'type', 'verb']],
    ],
  ],
  [
    Dialect.Audit,
    [
      [Role.Whole, ['stage', 'verb']],
      [Role.Path, ['requestURI']],
      [Role.Members, ['objectRef', 'responseStatus']],
      [Role.StartTime, ['requestReceivedTimestamp']],
      [Role.EndTime, ['stageTimestamp']],
    ],
  ],
  [Dialect.AuditPart, [[Role.Whole, ['resource', 'subresource', 'code']]]],
];

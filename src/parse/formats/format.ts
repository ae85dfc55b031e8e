import type { ByteString } from '../../model/byte-string';
import type { EventDetails, ParsedEvent, Traits } from '../../model/event';
import type { Fields } from '../../model/fields';
import type { ParseContext } from '../context';
import { partiesOf } from '../kubernetes/parties';
import type { Subject } from '../kubernetes/request';

/** One way in which programs write a record. */
export interface Format {
  /** Those of audit events start with `audit`, and those of klog's records with `klog`. */
  readonly name: string;
  /** First lines that this format must be the one to claim. */
  readonly examples: readonly string[];
  /** Matches the first character of every line that it can claim. */
  readonly lead: RegExp;
  /** Its lines can look like an envelope's, so it is asked only after the envelopes. */
  readonly isFallback?: boolean;
  /** Its lines do not occur by chance, so finding one shows that what stands before it is an envelope. */
  readonly isDistinctive?: boolean;
  /** A line that starts no record belongs to the record above it. */
  readonly isMultiline?: boolean;
  starts(line: ByteString): boolean;
  /** The id of the trace that this first line opens, whose other lines may come after other records. */
  traceId?(line: ByteString): string | undefined;
  /** Fills in the time and traits from `event.text`. It runs for every event loaded, so it reads no more than it must. */
  index(event: ParsedEvent, context: ParseContext): void;
  /** Reads the rest, when someone looks at the event. */
  decode(text: string, traits: Traits): EventDetails;
}

/** The details of a record that is neither a trace nor a request. */
export function describeMessage(message: string, fields: Fields, subject: Subject | undefined): EventDetails {
  const { user, ip, webhook } = partiesOf(message, fields);
  return {
    user,
    ip,
    webhook,
    // From Kubernetes 1.31 many errors have this one message, which says nothing.
    message: message === 'Unhandled Error' ? (fields.get('err') ?? message) : message,
    fields,
    namespace: subject?.namespace ?? (fields.get('namespace') || undefined),
    name: subject?.name ?? ((subject && fields.get('name')) || undefined),
    auditId:
      (fields.get('auditID') ?? fields.get('audit-ID') ?? /\baudit-?ID="([^"]+)"/.exec(message)?.[1]) || undefined,
  };
}

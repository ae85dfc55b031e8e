import type { EventDetails } from '../../model/event';
import type { Fields } from '../../model/fields';
import type { Subject } from '../kubernetes/resource-names';

/** The details of a record that is neither a trace nor a request. */
export function describeMessage(message: string, fields: Fields, subject: Subject | undefined): EventDetails {
  return {
    // From Kubernetes 1.31 many errors have this one message, which says nothing.
    message: message === 'Unhandled Error' ? (fields.get('err') ?? message) : message,
    fields,
    namespace: subject?.namespace ?? (fields.get('namespace') || undefined),
    name: subject?.name ?? ((subject && fields.get('name')) || undefined),
    auditId:
      (fields.get('auditID') ?? fields.get('audit-ID') ?? /\baudit-?ID="([^"]+)"/.exec(message)?.[1]) || undefined,
  };
}

import { isUtf8 } from 'node:buffer';
import { encodeUtf8 } from '../model/byte-string';
import type { RecordFormat } from './format';
import { fieldsJson, timeJson, toJson } from '../text/json';
import { traceJson } from '../reports/traces';

export const jsonl: RecordFormat = {
  name: 'jsonl',
  extensions: ['.jsonl', '.ndjson', '.json'],
  record(store, row) {
    const event = store.event(row);
    const bytes = Buffer.from(store.raw(row), 'latin1');
    return encodeUtf8(
      toJson({
        schema: 'kloupe/1',
        time: timeJson(event.time),
        severity: event.severity,
        source: event.source || undefined,
        line: event.line || undefined,
        message: event.message,
        resource: event.resource || undefined,
        namespace: event.namespace,
        name: event.name,
        verb: event.verb || undefined,
        status: event.status || undefined,
        durationMs: event.durationMs,
        agent: event.agent,
        auditId: event.auditId,
        fields: fieldsJson(event.fields),
        trace: event.trace && traceJson(event, event.trace),
        input: event.input,
        inputLine: event.inputLine,
        raw: bytes.toString(),
        // A JSON string cannot hold other bytes.
        rawBase64: isUtf8(bytes) ? undefined : bytes.toString('base64'),
      }),
    );
  },
};

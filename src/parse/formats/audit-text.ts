import { isLongRunning, readRequest } from '../kubernetes/request';
import { readPairs } from '../syntax/pairs';
import type { Format } from './format';

const START = 'AUDIT:';

/** `--audit-log-format=legacy`. The time at the start of its lines is taken off as an envelope. */
export const auditText: Format = {
  name: 'audit-text',
  examples: ['AUDIT: id="a1" stage="ResponseComplete" ip="10.0.0.5" method="list" uri="/api/v1/pods" response="200"'],
  lead: /A/,
  starts: (line) => line.startsWith(`${START} id="`),

  index(event) {
    const { fields } = readPairs(event.text, START.length);
    const method = /^[A-Za-z]{1,20}$/.exec(fields.get('method') ?? '')?.[0] ?? '';
    const request = readRequest(method, fields.get('uri') ?? '');
    event.resource = request.resource;
    event.verb = request.verb || method.toLowerCase();
    event.isLongRunning = isLongRunning(event.verb, request.subresource);
    event.status = Number(/^\d{3}$/.exec(fields.get('response') ?? '')?.[0] ?? 0);
    event.isRequest = fields.get('stage') === 'ResponseComplete' || fields.get('stage') === 'Panic';
  },

  decode(text, { verb }) {
    const { fields } = readPairs(text, START.length);
    const uri = fields.get('uri');
    const { namespace, name, subresource } = readRequest('', uri ?? '');
    const message = uri === undefined ? text : `${verb} ${uri}`;
    const [agent, client, auditId] = ['user-agent', 'ip', 'id'].map((key) => fields.get(key));
    return { message, fields, namespace, name, subresource, uri, agent, client, auditId };
  },
};

import { tallyOf } from '../../collections';
import { listNames } from '../wording';
import { accessLine, repeated } from './example-lines';
import { messageRule } from './message-rule';

export const serverErrors = messageRule({
  kind: 'server-errors',
  summary: 'Five or more requests for resources end with 500, 502 or 503.',
  examples: {
    firing: repeated(5, (second) => accessLine(second, 'POST', 'pods', 3, 500)),
    quiet: repeated(5, (second) => accessLine(second, 'GET', 'pods/a', 3, 404)),
  },
  matches: /^(HTTP|Audit) (?!watch )\S+ [^/\s]+ 50[023]$/,
  minimum: 5,
  followsStalls: true,
  isRoutineInTransition: true,
  severity: 'warning',
  label: '5xx',
  title: (_, hits) =>
    `Server errors on ${listNames(
      tallyOf(hits, ({ traits }) => traits.resource).map(([name]) => name),
      2,
    )}`,
  advice: 'Look for a failing webhook or etcd errors at the same time; an audit event gives the reason.',
});

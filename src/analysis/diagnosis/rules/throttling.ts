import { accessLine, repeated } from './example-lines';
import { messageRule } from './message-rule';

export const throttling = messageRule({
  kind: 'throttling',
  summary: 'The apiserver answers 429 three times or more. Watches that wait for a cache do not count.',
  examples: {
    firing: repeated(3, (second) => accessLine(second, 'LIST', 'pods', 2, 429)),
    quiet: repeated(3, (second) => accessLine(second, 'WATCH', 'pods?watch=true', 2, 429)),
  },
  matches: /^(HTTP|Audit) (?!watch ).* 429$|Too many requests, please try again later|has received too many requests/i,
  minimum: 3,
  followsStalls: true,
  isRoutineInTransition: true,
  severity: 'warning',
  label: 'throttled',
  title: () => 'The apiserver turned requests away with 429',
  advice: 'Find the priority level in apf_pl, and the busiest client in the requests view.',
});

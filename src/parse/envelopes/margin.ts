import { EXAMPLE, type Envelope } from './envelope';

const MARGIN = /^(?:[*>](?: |$)| {1,16})/;

/** The bullets of older `minikube logs`, and the indent or quote mark of a log pasted into a ticket. */
export const margin: Envelope = {
  name: 'margin',
  examples: [`* ${EXAMPLE}`, `> ${EXAMPLE}`, `    ${EXAMPLE}`],
  lead: /[*> ]/,
  wrapsWholeInput: true,
  unwrap(line) {
    const prefix = MARGIN.exec(line)?.[0];
    return prefix === undefined ? undefined : { text: line.slice(prefix.length), guess: prefix.trim() || prefix };
  },
};

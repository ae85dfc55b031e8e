import { DATE_TIME, readStamp } from '../syntax/stamp';
import { EXAMPLE, type Envelope } from './envelope';

const PREFIX = new RegExp(`${DATE_TIME} std(?:out|err) [FP](?::[\\w:]{0,99})?(?: |$)`, 'y');

/** The files under /var/log/pods, as containerd and CRI-O write them. */
export const cri: Envelope = {
  name: 'cri',
  examples: [
    `2026-05-09T16:49:05.6368Z stderr F ${EXAMPLE}`,
    `2026-05-09T18:49:05.636800123+02:00 stdout F ${EXAMPLE}`,
  ],
  lead: /\d/,
  unwrap(line) {
    PREFIX.lastIndex = 0;
    if (!PREFIX.test(line)) return undefined;
    const pipe = line.indexOf(' ') + 1;
    return {
      text: line.slice(PREFIX.lastIndex),
      stamp: readStamp(line),
      isStdout: line[pipe + 'std'.length] === 'o',
      isPartial: line[pipe + 'stderr '.length] === 'P',
    };
  },
};

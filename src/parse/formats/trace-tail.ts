import { decodeTrace, indexTrace } from '../trace/trace-event';
import { idOfTraceHeader, idOfTraceLine } from '../trace/trace-lines';
import type { Format } from './format';

const traceId = (line: string): string | undefined => idOfTraceLine(line) ?? idOfTraceHeader(line, 0);

/** A trace without a klog header: the log starts in its middle, or was written with `--skip_headers`. */
export const traceTail: Format = {
  name: 'trace',
  examples: ['Trace[42]: ---"About to write a response" 831ms (16:49:05.636)', 'Trace[42]: [600ms] [149.8ms] END'],
  lead: /T/,
  isDistinctive: true,
  starts: (line) => traceId(line) !== undefined,
  traceId,
  index(event, reading) {
    event.time = reading.clock.local(indexTrace(event, event.text, reading));
  },
  decode: decodeTrace,
};

const HEADER = /Trace(?:\[(\d{1,20})\]:)? "/y;
const BODY_LINE = /Trace\[(\d{1,20})\]: +(?:---|\[)/y;
const END_LINE = /\] END\s*$/;

/** The id of the trace whose header starts at `at`. Kubernetes 1.7 and earlier print none, which gives ''. */
export function idOfTraceHeader(text: string, at: number): string | undefined {
  if (text[at] !== 'T') return undefined;
  HEADER.lastIndex = at;
  const header = HEADER.exec(text);
  if (!header) return undefined;
  return header[1] ?? (text.includes('" (started ', at) ? '' : undefined);
}

/** The id on a line that holds a trace's step, span or END. */
export function idOfTraceLine(line: string): string | undefined {
  BODY_LINE.lastIndex = 0;
  return BODY_LINE.exec(line)?.[1];
}

export function endsTrace(line: string): boolean {
  return END_LINE.test(line);
}

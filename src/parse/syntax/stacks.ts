// The text of Go's stack dumps.

const GOROUTINE = /^goroutine \d+ /;
/** A function, whose line a pager may have cut before its arguments, or its file after a paste has lost the tab. */
const FRAME =
  /^(?:[\w.~%/-]{1,300}\.(?:\(\*?|\w+(?:[(.[{-]|$))|[^\s(]{1,300}\(.*\)$|\S{1,500}\.(?:go|s):\d|created by |\.\.\.(?:\d+|additional) frames)/;
/** What the runtime prints between and after the stacks, down to the registers. */
const RUNTIME_NOTE =
  /^(?:\[signal |\[originating |PC=|runtime(?: stack)?:|signal arrived|stack: |exit status \d|-----$|0x[\da-f]+:|[a-z][a-z\d]{0,6} +0x[\da-f]+$)/;

export const startsStack = (line: string): boolean => GOROUTINE.test(line);

export const isIndented = (line: string): boolean => line.startsWith('\t') || line.startsWith(' ');

export function isStackLine(line: string): boolean {
  return isIndented(line) || startsStack(line) || FRAME.test(line) || RUNTIME_NOTE.test(line);
}

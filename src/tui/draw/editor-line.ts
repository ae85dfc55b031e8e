import { toOneLine } from '../../text/escape';
import { lineWidth, sliceLine, span, type Line } from '../../text/styled';
import type { Editor } from '../state/editor';
import { CURSOR, PROBLEM, QUIET } from './styles';

interface EditorOptions {
  /** Shown faintly while nothing is typed. */
  readonly placeholder?: string;
  readonly mistake?: { readonly start: number; readonly end: number };
}

/** The text with its caret, scrolled so that the caret is within `width`. */
export function drawEditor({ text, caret }: Editor, width: number, options: EditorOptions = {}): Line {
  const { placeholder, mistake = { start: 0, end: 0 } } = options;
  if (text === '' && placeholder) return [span(placeholder[0]!, CURSOR), span(toOneLine(placeholder.slice(1)), QUIET)];
  const part = (from: number, to: number): Line => {
    const [start, end] = [mistake.start, mistake.end].map((index) => Math.max(from, Math.min(to, index)));
    return [
      span(toOneLine(text.slice(from, start))),
      span(toOneLine(text.slice(start, end)), { ...PROBLEM, underline: true }),
      span(toOneLine(text.slice(end, to))),
    ];
  };
  const [under = ' '] = text.slice(caret, caret + 2);
  const throughCaret = [...part(0, caret), span(toOneLine(under), CURSOR)];
  const hidden = Math.max(0, lineWidth(throughCaret) - width);
  return sliceLine([...throughCaret, ...part(caret + under.length, text.length)], hidden, hidden + width);
}

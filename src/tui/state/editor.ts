/** One line of text being typed. `caret` is an index into `text`. */
export interface Editor {
  readonly text: string;
  readonly caret: number;
}

export function editorOf(text: string): Editor {
  return { text, caret: text.length };
}

export function replaceRange({ text }: Editor, start: number, end: number, insert: string): Editor {
  return { text: text.slice(0, start) + insert + text.slice(end), caret: start + insert.length };
}

/** A pasted line break becomes a space: it must not act as Enter. */
export function insertText(editor: Editor, text: string): Editor {
  const flat = text.replace(/[\r\n]+$/, '').replace(/[\r\n\t]+/g, ' ');
  return replaceRange(editor, editor.caret, editor.caret, flat);
}

const before = ({ text, caret }: Editor): number =>
  Math.max(0, caret - (text.codePointAt(caret - 2)! > 0xffff ? 2 : 1));

const after = ({ text, caret }: Editor): number =>
  Math.min(text.length, caret + (text.codePointAt(caret)! > 0xffff ? 2 : 1));

const wordStart = ({ text, caret }: Editor): number => text.slice(0, caret).trimEnd().lastIndexOf(' ') + 1;

export const EDITS = {
  left: (editor) => ({ ...editor, caret: before(editor) }),
  right: (editor) => ({ ...editor, caret: after(editor) }),
  toStart: (editor) => ({ ...editor, caret: 0 }),
  toEnd: (editor) => editorOf(editor.text),
  eraseBefore: (editor) => replaceRange(editor, before(editor), editor.caret, ''),
  eraseAfter: (editor) => replaceRange(editor, editor.caret, after(editor), ''),
  eraseWord: (editor) => replaceRange(editor, wordStart(editor), editor.caret, ''),
  eraseToStart: (editor) => replaceRange(editor, 0, editor.caret, ''),
  eraseToEnd: (editor) => editorOf(editor.text.slice(0, editor.caret)),
} satisfies Record<string, (editor: Editor) => Editor>;

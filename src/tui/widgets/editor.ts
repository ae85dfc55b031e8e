import { toOneLine } from '../../text/escape';
import { lineWidth, sliceLine, span, type Line } from '../../text/styled';
import { CURSOR, KEY, PROBLEM, QUIET } from '../../text/styles';
import type { Binding, Scene } from '../scene';
import type { Change, Editor } from '../state';

export function editorOf(text: string): Editor {
  return { text, caret: text.length };
}

type Edit = (editor: Editor) => Editor;
type Place = (editor: Editor) => number;

export function insertText({ text, caret }: Editor, typed: string): Editor {
  return { text: text.slice(0, caret) + typed + text.slice(caret), caret: caret + typed.length };
}

const start: Place = () => 0;
const end: Place = ({ text }) => text.length;
const before: Place = ({ text, caret }) => Math.max(0, caret - (text.codePointAt(caret - 2)! > 0xffff ? 2 : 1));
const after: Place = ({ text, caret }) => Math.min(text.length, caret + (text.codePointAt(caret)! > 0xffff ? 2 : 1));
const wordStart: Place = ({ text, caret }) => text.slice(0, caret).trimEnd().lastIndexOf(' ') + 1;

function moveTo(place: Place): Edit {
  return (editor) => ({ ...editor, caret: place(editor) });
}

function eraseTo(place: Place): Edit {
  return (editor) => {
    const [from, to] = [editor.caret, place(editor)].sort((a, b) => a - b) as [number, number];
    return { text: editor.text.slice(0, from) + editor.text.slice(to), caret: from };
  };
}

const EDITS: readonly [description: string, edits: Record<string, Edit>][] = [
  ['Move the caret', { left: moveTo(before), right: moveTo(after) }],
  ['To the start', { home: moveTo(start), 'ctrl-a': moveTo(start) }],
  ['To the end', { end: moveTo(end), 'ctrl-e': moveTo(end) }],
  ['Erase a character', { backspace: eraseTo(before), delete: eraseTo(after) }],
  ['Erase a word', { 'ctrl-w': eraseTo(wordStart) }],
  ['Erase to the start, the end', { 'ctrl-u': eraseTo(start), 'ctrl-k': eraseTo(end) }],
];

export function editingKeys(apply: (scene: Scene, edit: Edit) => Change): Binding[] {
  return EDITS.map(([description, edits]) => ({
    keys: Object.keys(edits),
    description,
    run: (scene, key) => apply(scene, edits[key]!),
  }));
}

interface EditorOptions {
  /** Shown faintly while nothing is typed. */
  readonly placeholder?: string;
  readonly mistake?: { readonly start: number; readonly end: number };
}

/** A label and the open prompt's text, which is scrolled so that its caret is within `width`. */
export function drawInput(scene: Scene, label: string, options: EditorOptions = {}, width = scene.columns): Line {
  const { text, caret } = scene.state.prompt!.editor;
  const { placeholder, mistake = { start: 0, end: 0 } } = options;
  if (text === '' && placeholder)
    return [span(label, KEY), span(placeholder[0]!, CURSOR), span(toOneLine(placeholder.slice(1)), QUIET)];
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
  const room = Math.max(1, width - label.length);
  const hidden = Math.max(0, lineWidth(throughCaret) - room);
  const line = [...throughCaret, ...part(caret + under.length, text.length)];
  return [span(label, KEY), ...sliceLine(line, hidden, hidden + room)];
}

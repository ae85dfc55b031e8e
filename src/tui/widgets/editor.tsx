import { Box } from 'ink';
import type { ReactElement } from 'react';
import { toOneLine } from '../../text/escape';
import { lineWidth, sliceLine, span, type Line } from '../../text/styled';
import { CURSOR, PROBLEM, QUIET } from '../../text/styles';
import type { Binding, Scene, SceneProps } from '../scene';
import type { Change, Editor } from '../state';
import { KeyName, Label, StyledText } from './components';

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

type Edit = (editor: Editor) => Editor;

const EDITS: readonly [keys: string[], description: string, edit: Edit][] = [
  [['left'], 'Left', (editor) => ({ ...editor, caret: before(editor) })],
  [['right'], 'Right', (editor) => ({ ...editor, caret: after(editor) })],
  [['home', 'ctrl-a'], 'To the start', (editor) => ({ ...editor, caret: 0 })],
  [['end', 'ctrl-e'], 'To the end', (editor) => editorOf(editor.text)],
  [
    ['backspace'],
    'Erase the character before the caret',
    (editor) => replaceRange(editor, before(editor), editor.caret, ''),
  ],
  [
    ['delete'],
    'Erase the character under the caret',
    (editor) => replaceRange(editor, editor.caret, after(editor), ''),
  ],
  [['ctrl-w'], 'Erase a word', (editor) => replaceRange(editor, wordStart(editor), editor.caret, '')],
  [['ctrl-u'], 'Erase to the start', (editor) => replaceRange(editor, 0, editor.caret, '')],
  [['ctrl-k'], 'Erase to the end', (editor) => editorOf(editor.text.slice(0, editor.caret))],
];

export function editingKeys(apply: (scene: Scene, edit: Edit) => Change): Binding[] {
  return EDITS.map(([keys, description, edit]) => ({ keys, description, run: (scene) => apply(scene, edit) }));
}

interface EditorOptions {
  /** Shown faintly while nothing is typed. */
  readonly placeholder?: string;
  readonly mistake?: { readonly start: number; readonly end: number };
}

/** The text with its caret, scrolled so that the caret is within `width`. */
function drawEditor({ text, caret }: Editor, width: number, options: EditorOptions = {}): Line {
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

interface InputProps extends SceneProps, EditorOptions {
  readonly label: string;
  readonly width?: number;
}

/** The open prompt's text, after a label. */
export function Input({ scene, label, width = scene.columns, ...options }: InputProps): ReactElement {
  const room = Math.max(1, width - label.length);
  return (
    <Box width={width} flexShrink={0}>
      <Label>
        <KeyName>{label}</KeyName>
      </Label>
      <StyledText width={room} line={drawEditor(scene.state.prompt!.editor, room, options)} />
    </Box>
  );
}

import { promptOf } from '.';
import type { Binding } from '../keys/binding';
import type { Scene } from '../scene';
import { EDITS, insertText, type Editor } from '../state/editor';
import type { Change } from '../state/state';

function applyEdit(scene: Scene, edit: (editor: Editor) => Editor): Change {
  return promptOf(scene.state)?.edit?.(scene, edit(scene.state.prompt!.editor)) ?? {};
}

/** Outside a prompt it does nothing, so a stray paste cannot act as a run of keys. */
export function typeText(scene: Scene, text: string): Change {
  return applyEdit(scene, (editor) => insertText(editor, text));
}

const editKey = (keys: string[], description: string, edit: (editor: Editor) => Editor): Binding => ({
  keys,
  description,
  run: (scene) => applyEdit(scene, edit),
});

export const EDITING_KEYS: readonly Binding[] = [
  editKey(['left'], 'Left', EDITS.left),
  editKey(['right'], 'Right', EDITS.right),
  editKey(['home', 'ctrl-a'], 'To the start', EDITS.toStart),
  editKey(['end', 'ctrl-e'], 'To the end', EDITS.toEnd),
  editKey(['backspace'], 'Erase the character before the caret', EDITS.eraseBefore),
  editKey(['delete'], 'Erase the character under the caret', EDITS.eraseAfter),
  editKey(['ctrl-w'], 'Erase a word', EDITS.eraseWord),
  editKey(['ctrl-u'], 'Erase to the start', EDITS.eraseToStart),
  editKey(['ctrl-k'], 'Erase to the end', EDITS.eraseToEnd),
];

import type { Line } from '../../text/styled';
import type { Binding } from '../keys/binding';
import type { Scene } from '../scene';
import type { Editor } from '../state/editor';
import type { Change, State } from '../state/state';

/** A question at the bottom of the screen. While it is open it gets every key. */
export interface PromptKind {
  readonly title: string;
  isOpen(state: State): boolean;
  readonly keys: readonly Binding[];
  /** The keys to show in the footer, most useful first. */
  readonly footer: readonly string[];
  /** Absent if it takes no text. */
  readonly edit?: (scene: Scene, editor: Editor) => Change;
  lines(scene: Scene): Line[];
  /** Takes the footer's place when there is something more pressing to say. */
  remark?(scene: Scene): Line | undefined;
}

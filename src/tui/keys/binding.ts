import type { Scene } from '../scene';
import type { Change } from '../state/state';

/** A key says everything about itself here. The footer, the help view and the manual's table are made from it. */
export interface Binding {
  readonly keys: readonly string[];
  readonly description: string;
  /** A word or two for the footer. A key without one is listed only in the help. */
  readonly hint?: string;
  /** Why the key would do nothing just now. It is then left out of the footer, and pressing it shows the reason. */
  readonly whyNot?: (scene: Scene) => string | undefined;
  readonly run: (scene: Scene, key: string) => Change;
}

export interface KeySection {
  readonly title: string;
  readonly bindings: readonly Binding[];
}

export function refuse(text: string): Change {
  return { message: { text, isProblem: true } };
}

const KEY_LABELS: Readonly<Record<string, string>> = { escape: 'Esc', pageup: 'PgUp', pagedown: 'PgDn' };

/** `ctrl-d` as it is printed on a keyboard: `Ctrl-D`. */
export function keyLabel(key: string): string {
  if (key.length === 1) return key;
  return KEY_LABELS[key] ?? key.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
}

import { activeBindings } from './keymap';
import { refuse } from './keys/binding';
import { typeText } from './prompts/editing';
import type { Scene } from './scene';
import type { Change } from './state/state';
import type { Key } from '../terminal/keys';

/** What a key changes. It has no effect of its own. */
export function handleKey(scene: Scene, key: Key): Change {
  const binding = activeBindings(scene).find(({ keys }) => keys.includes(key.name));
  if (binding === undefined) return key.text === undefined ? {} : typeText(scene, key.text);
  const reason = binding.whyNot?.(scene);
  return reason === undefined ? binding.run(scene, key.name) : refuse(reason);
}

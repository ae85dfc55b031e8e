import { chosenEvents } from '../prompts/export-subject';
import type { Binding } from './binding';
import { whyNoEvent } from './event-keys';

export const COPY_KEYS: readonly Binding[] = [
  {
    keys: ['y'],
    hint: 'copy',
    description: "Copy what x would export to your terminal's clipboard",
    whyNot: (scene) =>
      chosenEvents(scene) || scene.results.matches(scene.state).length > 0 ? undefined : 'There is nothing to copy.',
    run: (scene) => ({
      effect: { kind: 'copy', rows: chosenEvents(scene)?.rows ?? scene.results.matches(scene.state) },
    }),
  },
  {
    keys: ['Y'],
    description: 'Copy only the selected event',
    whyNot: whyNoEvent,
    run: ({ selected }) => ({ effect: { kind: 'copy', rows: Uint32Array.of(selected!) } }),
  },
];

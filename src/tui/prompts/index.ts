import type { State } from '../state/state';
import { exportPrompt, replacePrompt } from './export-prompt';
import { findPrompt } from './find-prompt';
import type { PromptKind } from './prompt';
import { queryPrompt } from './query-prompt';

export const PROMPTS: readonly PromptKind[] = [queryPrompt, findPrompt, exportPrompt, replacePrompt];

export function promptOf(state: State): PromptKind | undefined {
  return state.prompt && PROMPTS.find((prompt) => prompt.isOpen(state));
}

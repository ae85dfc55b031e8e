import type { Notice } from '../model/notice';
import type { Input } from './input';
import { openSources } from './open-sources';

export interface FoundInputs {
  readonly inputs: readonly Input[];
  readonly notices: readonly Notice[];
  readonly folders: { isEmpty: boolean; hasChanged(): boolean; findNew(): Promise<Input[]> };
  close(): void;
}

export async function findInputs(paths: readonly string[], stdin?: NodeJS.ReadableStream): Promise<FoundInputs> {
  const sources = await openSources(paths, { stdin });
  const notices: Notice[] = [];
  const added: Input[] = [];
  const ignore = (): void => undefined;
  sources.start({
    add: (inputs) => added.push(...inputs),
    notice: (it) => notices.push(it),
    withdraw: ignore,
    progress: ignore,
  });
  const hasChanged = (): boolean => (sources.setFollowing(true), added.length > 0);
  const folders = { isEmpty: !sources.canGrow, hasChanged, findNew: async () => added.splice(0) };
  return { inputs: sources.inputs, notices, folders, close: () => sources.close() };
}

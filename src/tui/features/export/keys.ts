import { EXPORT_FORMATS, formatForPath } from '../../../export/formats/format';
import type { Rows } from '../../../model/rows';
import { plural } from '../../../text/numbers';
import { matchingRows, type Binding, type Scene } from '../../scene';
import type { Change } from '../../state';
import { editorOf } from '../../widgets/editor';
import { whyNoEvent } from '../../widgets/event-keys';
import { changeExport, chosenEvents, exportPath, exportPlanJob, exportState, openExportPrompt } from './state';
import { copyEvents, runExport } from './work';

const copy = (scene: Scene, rows: Rows): Change => ({
  effect: (shell) => shell.apply(copyEvents(scene, rows, (text) => shell.display.copy(text))),
});

export const EXPORT_KEYS: readonly Binding[] = [
  {
    keys: ['x'],
    hint: 'export',
    description: 'Export the open event, else the marked ones, else the slice',
    run: ({ state }) => openExportPrompt(state),
  },
  {
    keys: ['y'],
    hint: 'copy',
    description: "Copy what x would export to your terminal's clipboard",
    whyNot: (scene) =>
      chosenEvents(scene) || matchingRows(scene).length > 0 ? undefined : 'There is nothing to copy.',
    run: (scene) => copy(scene, chosenEvents(scene)?.rows ?? matchingRows(scene)),
  },
  {
    keys: ['Y'],
    description: 'Copy only the selected event',
    whyNot: whyNoEvent,
    run: (scene) => copy(scene, Uint32Array.of(scene.selected!)),
  },
];

const write: Pick<Binding, 'whyNot' | 'run'> = {
  whyNot: ({ isBusy }) => (isBusy ? 'The last export is still being written.' : undefined),
  run: (scene) => ({
    prompt: undefined,
    message: { text: `Writing ${exportPath(scene)}. Esc cancels.` },
    effect: (shell) => shell.startWork((signal) => runExport(scene, signal)),
  }),
};

function nextFormat(scene: Scene, step: number): Change {
  const path = exportPath(scene);
  const index = EXPORT_FORMATS.indexOf(formatForPath(path)) + step;
  const [extension] = EXPORT_FORMATS.at(index % EXPORT_FORMATS.length)!.extensions;
  return changeExport(scene, {}, editorOf(path.replace(/(\.[a-z]+)?$/i, extension!)));
}

export const exportsSlice = (scene: Scene): boolean =>
  exportState.get(scene.state).wholeSlice || chosenEvents(scene) === undefined;

function hiddenTraces({ results }: Scene): number {
  const plan = results.of(exportPlanJob).current;
  return plan ? plan.withTraces.rows.length - plan.slice.rows.length : 0;
}

interface Toggle {
  readonly key: string;
  readonly option: 'wholeSlice' | 'withTraces' | 'redact';
  readonly description: string;
  /** Undefined when the toggle would change nothing. */
  label(scene: Scene): string | undefined;
}

export const TOGGLES: readonly Toggle[] = [
  {
    key: 'ctrl-o',
    option: 'wholeSlice',
    description: 'Export the whole slice, though events are marked or one is open',
    label: (scene) => chosenEvents(scene) && 'the whole slice instead',
  },
  {
    key: 'ctrl-t',
    option: 'withTraces',
    description: 'Include the traces that the severity filter hides',
    label: (scene) =>
      exportsSlice(scene) && hiddenTraces(scene) > 0
        ? `include ${plural(hiddenTraces(scene), 'hidden trace')}`
        : undefined,
  },
  {
    key: 'ctrl-r',
    option: 'redact',
    description: 'Redact addresses, user names and tokens',
    label: () => 'redact addresses, user names and tokens',
  },
];

export const EXPORT_PROMPT_KEYS: readonly Binding[] = [
  { keys: ['enter'], hint: 'write', description: 'Write the file', ...write },
  { keys: ['escape'], hint: 'cancel', description: 'Cancel', run: () => ({ prompt: undefined }) },
  {
    keys: ['tab', 'shift-tab'],
    description: "Next, previous format, by changing the name's extension",
    run: (scene, key) => nextFormat(scene, key === 'tab' ? 1 : -1),
  },
  ...TOGGLES.map(({ key, option, description }): Binding => ({
    keys: [key],
    description,
    run: (scene) => changeExport(scene, { [option]: !exportState.get(scene.state)[option] }),
  })),
];

export const REPLACE_KEYS: readonly Binding[] = [
  { keys: ['y'], hint: 'replace it', description: 'Replace it', ...write },
  {
    keys: ['n', 'escape', 'enter'],
    hint: 'choose another name',
    description: 'Keep it, and choose another name',
    run: (scene) => changeExport(scene, {}),
  },
];

import { EXPORT_FORMATS, formatForPath } from '../../export';
import { toOneLine } from '../../text/escape';
import { plural } from '../../text/numbers';
import { span, type Line } from '../../text/styled';
import { drawEditor } from '../draw/editor-line';
import { rule, wrapText } from '../draw/lines';
import { CURSOR, HEADING, KEY, PROBLEM, QUIET } from '../draw/styles';
import { keyLabel, type Binding } from '../keys/binding';
import type { Scene } from '../scene';
import { editorOf } from '../state/editor';
import type { Change, ExportPrompt } from '../state/state';
import { chosenEvents, exportPath } from './export-subject';
import type { PromptKind } from './prompt';

const promptIn = ({ state }: Scene): ExportPrompt => state.prompt as ExportPrompt;

const change = (scene: Scene, more: Partial<ExportPrompt>): Change => ({
  prompt: { ...promptIn(scene), problem: undefined, ...more },
});

export function openExportPrompt(problem?: string): Change {
  return {
    prompt: {
      kind: 'export',
      editor: editorOf(''),
      wholeSlice: false,
      withTraces: false,
      redact: false,
      confirming: false,
      problem,
    },
  };
}

function write(scene: Scene): Change {
  const prompt = promptIn(scene);
  const message = { text: `Writing ${exportPath(scene, prompt)}. Esc cancels.` };
  return { prompt: undefined, message, effect: { kind: 'export', prompt } };
}

function nextFormat(scene: Scene, step: number): Change {
  const path = exportPath(scene, promptIn(scene));
  const index = EXPORT_FORMATS.indexOf(formatForPath(path)) + step;
  const [extension] = EXPORT_FORMATS.at(index % EXPORT_FORMATS.length)!.extensions;
  return change(scene, { editor: editorOf(path.replace(/(\.[a-z]+)?$/i, extension!)) });
}

const exportsSlice = (scene: Scene): boolean => promptIn(scene).wholeSlice || chosenEvents(scene) === undefined;

function hiddenTraces({ results }: Scene): number {
  const plan = results.exportPlan.current;
  return plan ? plan.withTraces.rows.length - plan.slice.rows.length : 0;
}

interface Toggle {
  readonly key: string;
  readonly option: 'wholeSlice' | 'withTraces' | 'redact';
  readonly description: string;
  /** Undefined when the toggle would change nothing. */
  label(scene: Scene): string | undefined;
}

const TOGGLES: readonly Toggle[] = [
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

const toggleKey = ({ key, option, description }: Toggle): Binding => ({
  keys: [key],
  description,
  run: (scene) => change(scene, { [option]: !promptIn(scene)[option] }),
});

function describeSubject(scene: Scene): string {
  if (!exportsSlice(scene)) return chosenEvents(scene)!.description;
  const plan = scene.results.exportPlan.current;
  if (plan === undefined || scene.load.state === 'loading') return 'the matching events';
  return plural((promptIn(scene).withTraces ? plan.withTraces : plan.slice).rows.length, 'event');
}

function drawOptions(scene: Scene): Line[] {
  const prompt = promptIn(scene);
  const format = formatForPath(exportPath(scene, prompt));
  const formats = EXPORT_FORMATS.flatMap((each) => [span(` ${each.name} `, each === format ? CURSOR : QUIET)]);
  const toggles = TOGGLES.flatMap(({ key, option, label }) => {
    const text = label(scene);
    return text ? [[span(` ${keyLabel(key)} `, KEY), span(`[${prompt[option] ? 'x' : ' '}] ${text}`)]] : [];
  });
  return [[span(' Tab    ', KEY), ...formats], ...toggles];
}

export const exportPrompt: PromptKind = {
  title: 'In the export prompt',
  isOpen: ({ prompt }) => prompt?.kind === 'export' && !prompt.confirming,
  edit: (scene, editor) => change(scene, { editor }),
  footer: ['enter', 'escape'],
  keys: [
    { keys: ['enter'], hint: 'write', description: 'Write the file', run: write },
    { keys: ['escape'], hint: 'cancel', description: 'Cancel', run: () => ({ prompt: undefined }) },
    {
      keys: ['tab', 'shift-tab'],
      description: "Next, previous format, by changing the name's extension",
      run: (scene, key) => nextFormat(scene, key === 'tab' ? 1 : -1),
    },
    ...TOGGLES.map(toggleKey),
  ],
  lines: (scene) => {
    const prompt = promptIn(scene);
    const placeholder = exportPath(scene, prompt);
    return [
      rule(scene, [span(`EXPORT ${describeSubject(scene)}`, HEADING)]),
      ...drawOptions(scene),
      ...(prompt.problem ? wrapText(prompt.problem, scene.columns, PROBLEM) : []),
      [span(' File:  ', KEY), ...drawEditor(prompt.editor, scene.columns - 8, { placeholder })],
    ];
  },
};

export const replacePrompt: PromptKind = {
  title: 'When the file exists',
  isOpen: ({ prompt }) => prompt?.kind === 'export' && prompt.confirming,
  footer: ['y', 'n'],
  keys: [
    { keys: ['y'], hint: 'replace it', description: 'Replace it', run: write },
    {
      keys: ['n', 'escape', 'enter'],
      hint: 'choose another name',
      description: 'Keep it, and choose another name',
      run: (scene) => change(scene, { confirming: false }),
    },
  ],
  lines: (scene) => [[span(`${toOneLine(exportPath(scene, promptIn(scene)))} already exists. Replace it?`, PROBLEM)]],
};

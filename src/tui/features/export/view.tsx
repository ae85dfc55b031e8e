import { Text } from 'ink';
import type { ReactElement } from 'react';
import { EXPORT_FORMATS, formatForPath } from '../../../export/formats/format';
import { plural } from '../../../text/numbers';
import { span } from '../../../text/styled';
import { HEADING, PROBLEM } from '../../../text/styles';
import type { Prompt, Scene } from '../../scene';
import { Heading, KeyName, StyledText } from '../../widgets/components';
import { Input } from '../../widgets/editor';
import { keyLabel, wrapText } from '../../widgets/text';
import { EXPORT_PROMPT_KEYS, exportsSlice, REPLACE_KEYS, TOGGLES } from './keys';
import { changeExport, chosenEvents, exportPath, exportPlanJob, exportState } from './state';

function describeSubject(scene: Scene): string {
  if (!exportsSlice(scene)) return chosenEvents(scene)!.description;
  const plan = scene.results.of(exportPlanJob).current;
  if (plan === undefined || scene.load.state === 'loading') return 'the matching events';
  return plural((exportState.get(scene.state).withTraces ? plan.withTraces : plan.slice).rows.length, 'event');
}

function Formats({ chosen }: { readonly chosen: string }): ReactElement {
  return (
    <Text>
      <KeyName>{' Tab    '}</KeyName>
      {EXPORT_FORMATS.map(({ name }) => (
        <Text key={name} inverse={name === chosen} dimColor={name !== chosen}>{` ${name} `}</Text>
      ))}
    </Text>
  );
}

function Checkbox({ hotkey, isOn, label }: { hotkey: string; isOn?: boolean; label: string }): ReactElement {
  return (
    <Text>
      <KeyName> {keyLabel(hotkey)} </KeyName>[{isOn ? 'x' : ' '}] {label}
    </Text>
  );
}

export const exportPrompt: Prompt = {
  name: 'export',
  title: 'In the export prompt',
  edit: (scene, editor) => changeExport(scene, {}, editor),
  footer: ['enter', 'escape'],
  keys: EXPORT_PROMPT_KEYS,
  jobs: [exportPlanJob],
  rows: (scene) => {
    const options = exportState.get(scene.state);
    const path = exportPath(scene);
    const problem = options.problem ? wrapText(options.problem, scene.columns, PROBLEM) : [];
    return [
      <Heading width={scene.columns} name="EXPORT" after={[span(` ${describeSubject(scene)}`, HEADING)]} />,
      <Formats chosen={formatForPath(path).name} />,
      ...TOGGLES.flatMap(({ key, option, label }) => {
        const text = label(scene);
        return text ? [<Checkbox hotkey={key} isOn={options[option]} label={text} />] : [];
      }),
      ...problem.map((line) => <StyledText line={line} width={scene.columns} />),
      <Input scene={scene} label=" File:  " placeholder={path} />,
    ];
  },
};

export const replacePrompt: Prompt = {
  name: 'replace',
  title: 'When the file exists',
  footer: ['y', 'n'],
  keys: REPLACE_KEYS,
  rows: (scene) =>
    wrapText(`${exportPath(scene)} already exists. Replace it?`, scene.columns, PROBLEM).map((line) => (
      <StyledText line={line} width={scene.columns} />
    )),
};

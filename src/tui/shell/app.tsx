import { Box } from 'ink';
import { type ReactElement } from 'react';
import { span, type Line } from '../../text/styled';
import { KEY, PROBLEM, SUCCESS } from '../../text/styles';
import { drawQuery } from '../features/search/view';
import { areaOf, type Scene } from '../scene';
import { canGoBack, type Message } from '../state';
import { GlyphsContext, Lines } from '../widgets/components';
import { keyLabel, wrapText } from '../widgets/text';
import { activeBindings, hasFilter, promptOf } from './keymap';
import { drawTitleBar } from './title-bar';

export interface Frame {
  readonly scene: Scene;
  /** The rows under the view. */
  readonly bottom: readonly Line[];
}

export function App({ scene, bottom }: Frame): ReactElement {
  const body = scene.view.draw(scene);
  return (
    <GlyphsContext value={scene.glyphs}>
      <Box flexDirection="column" width={scene.columns}>
        {scene.rows > 1 && <Lines width={scene.columns} lines={[drawTitleBar(scene)]} />}
        <Box flexDirection="column" height={scene.bodyHeight} overflowY="hidden">
          {Array.isArray(body) ? <Lines width={scene.columns} height={scene.bodyHeight} lines={body} /> : body}
        </Box>
        <Lines width={scene.columns} lines={bottom} />
      </Box>
    </GlyphsContext>
  );
}

/** The query or a prompt, and under it the footer or a message. It always leaves the title and one row free. */
export function bottomRows(scene: Scene): Line[] {
  const { state, selection, columns } = scene;
  const prompt = promptOf(state);
  const question = prompt?.rows(scene) ?? (state.query === '' ? [] : [drawQuery(scene)]);
  const error = prompt?.mistake?.(scene) ?? selection.error;
  const message = state.message ?? (error && { text: error.message, isProblem: true });
  const room = Math.max(1, scene.rows - 2);
  const last = message ? drawMessage(message, columns).slice(0, room) : [drawFooter(scene)];
  return [...question, ...last].slice(-room);
}

function drawMessage({ text, isProblem, command }: Message, width: number): Line[] {
  return [
    ...wrapText(text, width, isProblem ? PROBLEM : SUCCESS),
    ...(command === undefined ? [] : wrapText(`Repeat with: ${command}`, width)),
  ];
}

type Hint = readonly [keys: string, action: string];

const HINT_GAP = 2;

const widthOf = ([keys, action]: Hint): number => keys.length + 1 + action.length + HINT_GAP;

function footerKeys(scene: Scene): string[] {
  const keys = areaOf(scene).footer(scene);
  return canGoBack(scene.state) || hasFilter(scene.state) ? ['escape', ...keys] : [...keys, 'q'];
}

/** As many of the keys that work here as fit, and always the way to the rest. */
function hintsFor(scene: Scene): Hint[] {
  const bindings = activeBindings(scene);
  const hintFor = (key: string): Hint[] => {
    const binding = bindings.find(({ keys }) => keys.includes(key));
    if (!binding?.hint || binding.whyNot?.(scene)) return [];
    const pair = binding.keys.slice(0, 2);
    const isPair = pair.length === 2 && pair.every((each) => each.length === 1);
    return [
      [
        isPair ? pair.join(/[a-z]/i.test(key) ? '/' : ' ') : keyLabel(key),
        typeof binding.hint === 'string' ? binding.hint : binding.hint(scene),
      ],
    ];
  };
  const prompt = promptOf(scene.state);
  const wanted = prompt ? prompt.keys.map(({ keys }) => keys[0]!) : footerKeys(scene);
  const help = prompt ? [] : hintFor('?');
  let room = scene.columns + HINT_GAP - (help[0] ? widthOf(help[0]) : 0);
  const fitting = wanted.flatMap(hintFor).filter((hint) => widthOf(hint) <= room && (room -= widthOf(hint)) >= 0);
  return [...fitting, ...help];
}

function drawFooter(scene: Scene): Line {
  return hintsFor(scene).flatMap(([keys, action], index) => [
    span(' '.repeat(index === 0 ? 0 : HINT_GAP)),
    span(keys, KEY),
    span(` ${action}`),
  ]);
}

import { lineWidth, span, type Line, type Span } from '../../text/styled';
import { activeBindings } from '../keymap';
import { keyLabel } from '../keys/binding';
import { promptOf } from '../prompts';
import type { Scene } from '../scene';
import type { Message } from '../state/state';
import { canGoBack } from '../state/transitions';
import { viewOf } from '../views';
import { areaOf } from '../views/view';
import { wrapText } from './lines';
import { drawQueryLine } from './query-line';
import { KEY, PROBLEM, SUCCESS } from './styles';

const GAP = span('  ');

/** The query or a prompt, and under it the footer or a message. It always leaves the title and one row free. */
export function drawBottomLines(scene: Scene): Line[] {
  const { state, results, columns } = scene;
  const prompt = promptOf(state);
  const question = prompt?.lines(scene) ?? (state.query === '' ? [] : [drawQueryLine(scene)]);
  const failure = results.selection.error && { text: results.selection.error.message, isProblem: true };
  const message = state.message ?? failure;
  const room = Math.max(1, scene.rows - 2);
  const last = message ? drawMessage(message, columns).slice(0, room) : [prompt?.remark?.(scene) ?? drawFooter(scene)];
  return [...question, ...last].slice(-room);
}

function drawMessage({ text, isProblem, command }: Message, width: number): Line[] {
  return [
    ...wrapText(text, width, isProblem ? PROBLEM : SUCCESS),
    ...(command === undefined ? [] : wrapText(`Repeat with: ${command}`, width)),
  ];
}

/** As many of the keys that work here as fit, and always the way to the rest. */
function drawFooter(scene: Scene): Line {
  const bindings = activeBindings(scene);
  const hintFor = (key: string): Line => {
    const binding = bindings.find(({ keys }) => keys.includes(key));
    if (!binding?.hint || binding.whyNot?.(scene)) return [];
    const isPair = binding.keys.length === 2 && binding.keys.every((each) => each.length === 1);
    return [
      span(isPair ? binding.keys.join(/[a-z]/i.test(key) ? '/' : ' ') : keyLabel(key), KEY),
      span(` ${binding.hint}`),
      GAP,
    ];
  };
  const prompt = promptOf(scene.state);
  const keys = prompt?.footer ?? areaOf(viewOf(scene.state), scene).footer(scene);
  const wanted = prompt ? keys : canGoBack(scene.state) ? ['escape', ...keys] : [...keys, 'q'];
  const help = prompt ? [] : hintFor('?');
  const footer: Span[] = [];
  let room = scene.columns - lineWidth(help) + GAP.text.length;
  for (const hint of wanted.map(hintFor)) {
    const width = lineWidth(hint);
    if (width > room) continue;
    footer.push(...hint);
    room -= width;
  }
  return [...footer, ...help].slice(0, -1);
}

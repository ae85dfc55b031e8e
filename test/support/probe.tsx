// The smallest program on the terminal layer. It lists the keys that it gets; `n` turns to pages of filler.
import { Box } from 'ink';
import { fitLine, span, toAnsi } from '../../src/text/styled';
import { wrap } from '../../src/text/width';
import { Lines } from '../../src/tui/components/lines';
import { openTerminal } from '../../src/tui/terminal/terminal';

const terminal = openTerminal({ ascii: false, color: 'auto' });
const received: string[] = [];
let page = 0;
let isBroken = false;

const ACTIONS = {
  q: () => terminal.close(),
  n: () => page++,
  y: () => terminal.copy('copied 界\n'.repeat(100)),
  'ctrl-l': () => terminal.redraw(),
  'ctrl-z': () => terminal.suspend(),
  'ctrl-r': () => (isBroken = true),
  'ctrl-p': () => Promise.reject(new Error('broken promise')),
  'ctrl-t': () => {
    throw new Error('broken \x1b]0;title\x07 handler');
  },
};

function Screen() {
  if (isBroken) throw new Error('broken component');
  const { columns, rows, color } = terminal;
  const draw = (text, style?) => toAnsi(fitLine([span(text, style)], columns, '~'), color);
  const text = page > 0 ? `page ${page} ${String(page % 10).repeat(columns * rows)}` : `keys: ${received.join(' ')}.`;
  const lines = wrap(text, columns).map((line) => draw(line));
  return (
    <Box flexDirection="column">
      <Lines width={columns} height={1} lines={[draw(`probe ${process.pid} é界|`, { color: 'red', bold: true })]} />
      <Lines width={columns} height={rows - 2} lines={lines} />
      <Lines width={columns} height={1} lines={[draw(`size ${columns}x${rows}`)]} />
    </Box>
  );
}

terminal.onKeys((keys) => {
  for (const { name, text } of keys) {
    received.push(name === 'paste' ? `paste(${text})` : name);
    ACTIONS[name]?.();
  }
  terminal.draw(<Screen />);
});
terminal.onResize(() => terminal.draw(<Screen />));
terminal.draw(<Screen />);

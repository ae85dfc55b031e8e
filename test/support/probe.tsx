// The smallest program on the terminal layer. It lists the keys that it gets; `n` turns to pages of filler.
import { Box, Text } from 'ink';
import { Terminal } from '../../src/terminal/terminal';
import { span } from '../../src/text/styled';
import { wrap } from '../../src/text/width';
import { createRenderer } from '../../src/tui/shell/renderer';
import { Lines } from '../../src/tui/widgets/components';

const terminal = new Terminal({ ascii: false, color: 'auto' });
const draw = createRenderer(terminal);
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
  const { columns, rows } = terminal;
  const text = page > 0 ? `page ${page} ${String(page % 10).repeat(columns * rows)}` : `keys: ${received.join(' ')}.`;
  return (
    <Box flexDirection="column">
      <Lines width={columns} lines={[[span(`probe ${process.pid} é界|`, { color: 'red', bold: true })]]} />
      <Lines width={columns} height={rows - 2} lines={wrap(text, columns).map((line) => [span(line)])} />
      <Text>
        size {columns}x{rows}
      </Text>
    </Box>
  );
}

terminal.onKeys = (keys) => {
  for (const { name, text } of keys) {
    received.push(name === 'paste' ? `paste(${text})` : name);
    ACTIONS[name]?.();
  }
  draw(<Screen />);
};
terminal.onResize = () => draw(<Screen />);
draw(<Screen />);

import xterm from '@xterm/headless';

export function emulator(columns, rows) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  terminal.write('\x1b[?1049h\x1b[?7l');
  return terminal;
}

export const feed = (terminal, output) => new Promise((done) => terminal.write(output, done));

/** Each cell as a user sees it: an erased cell is a space, and a space shows no bold, dim or colour of its own. */
export function cellsOf({ buffer, rows, cols }) {
  return Array.from({ length: rows }, (_, y) =>
    Array.from({ length: cols }, (_, x) => {
      const cell = buffer.active.getLine(buffer.active.baseY + y).getCell(x);
      const look = {
        text: cell.getChars() || ' ',
        underline: Boolean(cell.isUnderline()),
        inverse: Boolean(cell.isInverse()),
      };
      if (look.text === ' ' && !look.underline && !look.inverse) return look;
      const color = cell.isFgDefault() ? undefined : cell.getFgColor();
      return { ...look, bold: Boolean(cell.isBold()), dim: Boolean(cell.isDim()), color };
    }),
  );
}

/** The cells of a frame that is written in the simplest way, line by line on an empty screen. */
export async function cellsOfFrame(frame, columns, rows) {
  const terminal = emulator(columns, rows);
  await feed(terminal, frame.replaceAll('\n', '\r\n'));
  return cellsOf(terminal);
}

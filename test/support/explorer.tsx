import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { onTestFinished, vi } from 'vitest';
import { CaseFile } from '../../src/settings/case-file';
import { NO_CONFIG } from '../../src/settings/config';
import { App } from '../../src/tui/shell/app';
import { Explorer } from '../../src/tui/shell/explorer';
import { openLog } from '../../src/workspace/load';
import { scratchFolder } from './inputs';

export function logFile(text, name = 'test.log') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}

/** `jj<enter>` is three keys. */
export function keysOf(typed) {
  return [...typed.matchAll(/<([a-z-]{2,})>|[^]/gu)].map(([character, name]) =>
    name ? { name } : { name: character === ' ' ? 'space' : character, text: character },
  );
}

/** A long fuzz run opens thousands of explorers, so a closed one must not be kept until the test ends. */
const stillOpen = new Set<() => void>();

function closeAll() {
  for (const close of stillOpen) close();
}

/** The explorer on real files, drawn in ASCII. */
export async function explore(inputs, { query = '', columns = 80, rows = 24, unicode = false, ...options } = {}) {
  const paths = [inputs].flat();
  const load = await openLog({
    inputs: paths,
    year: options.year,
    maxBytes: options.maxBytes,
    follow: options.follow,
    stdin: options.stdin,
    isInteractive: true,
  });
  const baseline = options.baseline && (await openLog({ inputs: [options.baseline] }));
  if (!options.follow && !options.stdin) await Promise.all([load.finished, baseline?.finished]);
  const copied = [];
  const copy = (text) => text.length < 10_000 && copied.push(text) > 0;
  const display = { columns, rows, unicode, redraw: vi.fn(), suspend() {}, copy };
  const config = { ...NO_CONFIG, ...options.config };
  const caseFile = options.caseFile && CaseFile.open(options.caseFile);
  const repeatCommand = (query, output, redact) => `repeat ${JSON.stringify([query, output, redact])}`;
  const runs = options.stdin ? undefined : { operands: paths, year: options.year };
  const launch = { load, baseline, runs, config, caseFile, repeatCommand, query: caseFile?.contents.query || query };
  const explorer = new Explorer(launch, display, () => {});
  if (options.typedAtOnce) explorer.press(keysOf(options.typedAtOnce));
  const ink = render(<></>);
  Object.defineProperty(ink.stdout, 'columns', { get: () => display.columns });
  let hasQuit = false;
  explorer.finished.then(() => (hasQuit = true));

  const settle = async () => {
    do await nextTurn();
    while (!hasQuit && !explorer.isIdle);
  };
  const styled = () => {
    ink.rerender(<App {...explorer.frame()} />);
    // The testing library keeps every frame.
    ink.frames.length = 0;
    return ink.lastFrame();
  };
  const screen = () => stripVTControlCharacters(styled()).replace(/ +$/gm, '');
  const close = () => {
    explorer.press(keysOf('<ctrl-c>'));
    ink.unmount();
    ink.cleanup();
    load.close();
    stillOpen.delete(close);
  };
  stillOpen.add(close);
  onTestFinished(closeAll);
  await settle();

  return {
    explorer,
    display,
    copied,
    screen,
    styled,
    close,
    hasQuit: () => hasQuit,
    quit: () => (explorer.press(keysOf('q')), explorer.finished),
    query: () => explorer.frame().scene.state.query,
    /** The keys arrive in one burst, as over a slow link. */
    async press(typed, draws = true) {
      explorer.press(typeof typed === 'string' ? keysOf(typed) : typed);
      await settle();
      return draws ? screen() : '';
    },
    /** The text of the list row or page line under the cursor. */
    cursorLine: () =>
      stripVTControlCharacters(
        styled()
          .split('\n')
          .find((line) => /\x1b\[7m[>*]/.test(line)) ?? '',
      ),
  };
}

import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { buildProgram } from '../support/build-program';
import { ctrl, KEYS, launch, Session } from '../support/pty';

const { program } = await buildProgram('probe.tsx');

/** Runs the probe between two readings of the terminal's settings, and then waits for a typed line. */
async function start(command = 'kloupe', options = {}) {
  const shell = `echo earlier output; before=$(stty -g); ${command}; status=$?
    [ "$(stty -g)" = "$before" ] && echo "same settings, status $status"; read -r line; echo "read <$line>"`;
  const session = await launch([], { program, shell, ...options });
  const screen = await session.waitFor(/size \d+x\d+/);
  return { session, screen, pid: Number(/probe (\d+)/.exec(screen)[1]) };
}

const interactiveShell = () =>
  new Session('bash', ['--norc', '-i'], { env: { PS1: 'shell> ', HISTFILE: '/dev/null' } });

async function expectRestored(session, status) {
  const screen = await session.waitFor(`same settings, status ${status}`);
  expect(screen).toContain('earlier output');
  expect(screen).not.toContain('keys:');
  expect(session.terminal.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
  expect(session.output.lastIndexOf('\x1b[?25h')).toBeGreaterThan(session.output.lastIndexOf('\x1b[?25l'));

  session.press('typed\r');
  await session.waitFor('read <typed>');
  return screen;
}

describe('the terminal is given back', () => {
  test('on quitting, with its scrollback, and the mouse was never taken', async () => {
    const { session } = await start();
    expect(session.terminal.buffer.active.type).toBe('alternate');
    expect(session.terminal.modes.mouseTrackingMode).toBe('none');
    session.press('q');

    await expectRestored(session, 0);
    expect(session.output).not.toContain('\x1b[3J');
  });

  test('with no reply left over for the shell to read', async () => {
    const { session } = await start();
    session.press(`${ctrl('l')}${'界'.repeat(200)}`);
    await session.waitFor('界 界.');
    session.press(`${KEYS.down.repeat(200)}${ctrl('l')}q`);

    await expectRestored(session, 0);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
    ['SIGHUP', 129],
  ])('on %s', async (signal, status) => {
    const { session, pid } = await start();
    process.kill(pid, signal);

    await expectRestored(session, status);
  });

  test.each([
    ['a key handler', 't', 'Error: broken \\x1b]0;title\\x07 handler'],
    ['a component', 'r', 'Error: broken component'],
    ['a promise', 'p', 'Error: broken promise'],
  ])('before an error in %s is reported', async (_, letter, message) => {
    const { session } = await start();
    session.press(ctrl(letter));

    const screen = await expectRestored(session, 70);
    expect(screen).toContain('stopped on an internal error');
    expect(screen).toContain(message);
  });
});

test('keys come from the terminal when standard input is a pipe', async () => {
  const { session } = await start('echo not keys | kloupe');
  session.press(`jj${KEYS.down}${KEYS.escape}`);
  await session.waitFor('keys: j j down escape.');
  session.press('q');

  await expectRestored(session, 0);
});

test('a terminal that never answers still gets every frame, and its Esc works', async () => {
  const { session } = await start('kloupe', { answers: false });
  session.press(KEYS.escape);
  await session.waitFor('keys: escape.');
  session.press('q');

  await expectRestored(session, 0);
});

test('the screen follows each change of size', async () => {
  const { session } = await start();
  for (const [columns, rows] of [
    [20, 5],
    [300, 80],
    [81, 23],
  ]) {
    session.resize(columns, rows);
    await session.waitFor(new RegExp(`^probe .*\\nkeys: \\.\\n{${rows - 2}}size ${columns}x${rows}$`));
  }
});

test('Ctrl-L repairs a screen that something else wrote on, and an idle screen costs nothing', async () => {
  const { session } = await start();
  session.terminal.write('\x1b[10HBroadcast message');
  await session.waitFor('Broadcast');
  session.press(ctrl('l'));
  await session.waitFor((screen) => screen.includes('ctrl-l.') && !screen.includes('Broadcast'));

  session.output = '';
  await new Promise((done) => setTimeout(done, 500));
  expect(session.output).toBe('');
});

test.each([
  ['Ctrl-Z', (session) => session.press(ctrl('z'))],
  ['SIGTSTP', (_, pid) => process.kill(pid, 'SIGTSTP')],
])('%s returns to the shell, and fg to a screen of the present size', async (name, stop) => {
  const session = interactiveShell();
  session.press(`${name === 'Ctrl-Z' ? 'sleep 600 | ' : ''}${program}\r`);
  const [, pid] = /probe (\d+)/.exec(await session.waitFor('size 80x24'));
  stop(session, Number(pid));
  await session.waitFor(/Stopped[^]*shell>/);
  expect(session.terminal.buffer.active.type).toBe('normal');

  session.resize(60, 20);
  session.press('fg\r');
  await session.waitFor('size 60x20');
  session.press('j');
  await session.waitFor(/keys: (ctrl-z )?j\./);
});

test('a job that Ctrl-Z has stopped can be killed', async () => {
  const session = interactiveShell();
  session.press(`set -o notify; ${program}\r`);
  await session.waitFor('size 80x24');
  session.press(ctrl('z'));
  await session.waitFor(/Stopped[^]*shell>/);
  session.press('kill %1\r');

  await session.waitFor('Terminated');
  expect(session.terminal.buffer.active.type).toBe('normal');
});

test('Ctrl-L and Enter get the keyboard back from a program that reset its mode', async () => {
  const { session } = await start();
  execFileSync('sh', ['-c', `stty sane < ${session.pty.ptsName}`]);
  session.press(`${ctrl('l')}\r`);
  await session.waitFor('keys: ctrl-l enter.');
  session.press('j');

  await session.waitFor('keys: ctrl-l enter j.');
});

test('Ctrl-Z does no harm where there is no shell to return to', async () => {
  const session = await launch([], { program });
  await session.waitFor('size');
  session.press(ctrl('z'));
  await session.waitFor('keys: ctrl-z.');
  session.press('j');

  expect(await session.waitFor('keys: ctrl-z j.')).toContain('size 80x24');
});

test.each([
  [{ CI: 'true', INK_SCREEN_READER: 'true' }, 'é界|', true],
  [{ NO_COLOR: '1' }, 'é界|', false],
  [{ LANG: 'C' }, '???|', true],
  [{ TERM: 'linux' }, '???|', true],
  [{ TERM: 'vt100' }, '???|', false],
])('with %o the title ends in %s (colour: %s)', async (env, text, hasColor) => {
  const { session, screen } = await start('kloupe', { env });
  const title = session.terminal.buffer.active.getLine(0).getCell(0);

  expect(screen).toContain(text);
  expect(title.isFgDefault()).toBe(!hasColor);
  expect(title.isBold()).toBeTruthy();
});

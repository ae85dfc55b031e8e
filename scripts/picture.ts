// Runs the built explorer on the sample incident and writes its screen to docs/explorer.svg.
// `npm run picture -- OUTPUT COLUMNS ROWS KEYS` draws another screen.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launch } from '../test/support/pty';
import { drawSvg } from './screen-svg';

const ROOT = resolve(import.meta.dirname, '..');
const QUIET_MS = 1500;

const [output = join(ROOT, 'docs/explorer.svg'), columns = '80', rows = '24', keys = ''] = process.argv.slice(2);
const session = await launch(['samples/incident.log'], { columns: Number(columns), rows: Number(rows), cwd: ROOT });

async function untilQuiet(): Promise<void> {
  for (let length = -1; length < session.output.length; await sleep(QUIET_MS)) length = session.output.length;
}

await session.waitFor(/events/i);
await untilQuiet();
session.press(keys);
await untilQuiet();
writeFileSync(output, drawSvg(session.terminal, 'kloupe samples/incident.log'));
await session.close();

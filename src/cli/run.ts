import { existsSync } from 'node:fs';
import { version } from '../../package.json';
import { UserError } from '../model/errors';
import { findValues } from '../query/spelling/nearest';
import { commandLine, EXIT, flagsOf, type Arguments, type Command, type ExitCode } from './command';
import { COMMANDS, explore } from './commands';
import { entriesOf, readOptions } from './flags';
import { OutputClosed, Printer, type Host } from './printer';
import { NoInputError } from './reading';

/** Never rejects: whatever goes wrong becomes a line on standard error and an exit code. */
export async function run(args: readonly string[], host: Host): Promise<ExitCode> {
  // A failed write is reported to its own callback. Without a listener, it would also end the process.
  for (const stream of [host.stdout, host.stderr]) stream.on('error', () => undefined);
  let command = explore;
  let out = new Printer(host);
  try {
    const parsed = await parseArguments(args);
    command = parsed.command;
    if (parsed.flags.has('help') || parsed.flags.has('version')) {
      await out.data(parsed.flags.has('help') ? await (await import('./parser')).helpText(command) : `${version}\n`);
      return EXIT.done;
    }
    const options = readOptions(parsed.operands, parsed.flags, flagsOf(command));
    if (command === explore) refuseMistypedCommand(options.operands[0]);
    out = new Printer(host, { ascii: options.has('ascii'), wide: options.has('wide'), color: options.color });
    return await command.run({ options, host, out, commands: [...COMMANDS, explore] });
  } catch (error) {
    if (error instanceof OutputClosed) return EXIT.done;
    out.error(error instanceof UserError ? error.message : `Internal error in version ${version}: ${String(error)}`);
    if (error instanceof NoInputError) host.stderr.write(shortUsage(command));
    return error instanceof UserError ? EXIT.failed : EXIT.crashed;
  } finally {
    out.progress.stop();
  }
}

/** Loading yargs takes longer than reading most logs, so a line of only names and switches goes without it. */
export async function parseArguments(args: readonly string[]): Promise<Arguments> {
  const words = args.filter((word) => !word.startsWith('-'));
  const named = COMMANDS.find(({ name }) => name === words[0]);
  const command = named ?? explore;
  const switches = entriesOf(flagsOf(command)).filter(([name, { value }]) => !value && args.includes(`--${name}`));
  if (words.length + switches.length < args.length) return (await import('./parser')).parseWithYargs(args);
  return { command, operands: words.slice(named ? 1 : 0), flags: new Map(switches.map(([name]) => [name, []])) };
}

/** For `kloupe sumary x.log`, where "no such file" would miss the point. */
function refuseMistypedCommand(word: string | undefined): void {
  if (word === undefined || !/^[a-z]{4,}$/i.test(word) || existsSync(word)) return;
  if (word === 'help') throw new UserError('help is not a command. Use kloupe --help, or kloupe COMMAND --help.');
  const [nearest] = findValues(
    COMMANDS.map(({ name }) => name),
    word,
  );
  if (nearest) throw new UserError(`${word} is neither a file nor a command. Did you mean kloupe ${nearest}?`);
}

function shortUsage(command: Command): string {
  const line = commandLine(command);
  return `\nUsage: ${line} ${command.operands} [flags]\n       kubectl logs -n kube-system POD | ${line}\n       ${line} --help\n`;
}

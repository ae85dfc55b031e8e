import { version } from '../../package.json';
import { UserError } from '../model/errors';
import { parseArguments } from './arguments';
import { commandLine, EXIT, type Command, type ExitCode } from './command';
import { COMMANDS, explore } from './commands';
import { helpText } from './help';
import type { Host } from './host';
import { readOptions } from './options';
import { OutputClosed, Printer } from './printer';
import { NoInputError, refuseMistypedCommand } from './reading';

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
      await out.data(parsed.flags.has('help') ? helpText(command) : `${version}\n`);
      return EXIT.done;
    }
    const options = readOptions(parsed);
    if (command === explore)
      refuseMistypedCommand(
        options.operands[0],
        COMMANDS.map(({ name }) => name),
      );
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

function shortUsage(command: Command): string {
  const line = commandLine(command);
  return `\nUsage: ${line} ${command.operands} [flags]\n       kubectl logs -n kube-system POD | ${line}\n       ${line} --help\n`;
}

import type { Options as YargsOption } from 'yargs';
import { UserError } from '../model/errors';
import { findValues } from '../query/fuzzy';
import { commandLine, flagsOf, type Command } from './command';
import { COMMANDS, explore } from './commands';
import { FLAGS, type FlagName } from './flags';
import { listChoices } from '../text/list';

export interface Arguments {
  readonly command: Command;
  readonly operands: readonly string[];
  /** Each flag that was given, with its values in order. A switch has none. */
  readonly flags: ReadonlyMap<FlagName, readonly string[]>;
}

interface Tokens {
  /** The words that are not flags or their values. */
  readonly _: (string | number)[];
  readonly [flag: string]: unknown;
}

const FLAG_NAMES = Object.keys(FLAGS) as FlagName[];

/** Only the first word can name a command, and nothing after `--` does. */
export async function parseArguments(args: readonly string[]): Promise<Arguments> {
  // Starting yargs delays the first screen, and `kloupe FILE` has no flag for it to read.
  const parsed: Tokens = args.some((word) => word.startsWith('-')) ? await tokenize(args) : { _: [...args] };
  const words = parsed._.map(String);
  const named = COMMANDS.find(({ name }) => name === words[0]);
  const command = named ?? explore;
  const stray = words.find((word) => /^-./s.test(word));
  if (stray !== undefined) throw unknownFlag(stray.split('=', 1)[0]!, command);

  const flags = new Map<FlagName, string[]>();
  for (const name of FLAG_NAMES) {
    if (parsed[name] === undefined) continue;
    if (!flagsOf(command).includes(name)) throw misplacedFlag(name, command);
    flags.set(name, FLAGS[name].value ? [parsed[name]].flat().map((value) => checkChoice(name, String(value))) : []);
  }
  return { command, operands: [...words.slice(named ? 1 : 0), ...((parsed['--'] ?? []) as string[])], flags };
}

/**
 * All flags are declared at once, rather than through yargs' commands, whose operands lose a lone `-` and turn `007`
 * into 7, and which lay out the whole help text on every run.
 */
async function tokenize(args: readonly string[]): Promise<Tokens> {
  const { default: yargs } = await import('yargs');
  const declarations = FLAG_NAMES.map((name): [string, YargsOption] => {
    const { short, value } = FLAGS[name];
    return [name, { alias: short ?? [], type: value ? 'string' : 'boolean', nargs: value ? 1 : 0 }];
  });
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return yargs([...args.slice(0, end).flatMap(splitShortFlags), ...args.slice(end)])
    .detectLocale(false)
    .help(false)
    .version(false)
    .parserConfiguration({
      'boolean-negation': false,
      'camel-case-expansion': false,
      'dot-notation': false,
      'nargs-eats-options': true,
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'populate--': true,
      'short-option-groups': false,
      'unknown-options-as-args': true,
    })
    .options(Object.fromEntries(declarations))
    .fail((message) => {
      throw misusedFlag(message);
    })
    .parseSync();
}

/** `-C3` and `-fq`, which yargs reads only at the price of taking a mistyped `-json` for four flags. */
function splitShortFlags(word: string, index: number, words: readonly string[]): string[] {
  if (!/^-\w[^=]/.test(word) || takesValue(words[index - 1] ?? '')) return [word];
  const flag = word.slice(0, 2);
  if (takesValue(flag)) return FLAG_NAMES.includes(word.slice(1) as FlagName) ? [word] : [flag, word.slice(2)];
  return /^-f\w$/.test(word) ? [flag, `-${word[2]}`] : [word];
}

function flagSpelled(word: string): FlagName | undefined {
  return FLAG_NAMES.find((name) => word === `--${name}` || word === `-${FLAGS[name].short}`);
}

function takesValue(word: string): boolean {
  const name = flagSpelled(word.replace(/^-f(?=\w$)/, '-'));
  return name !== undefined && FLAGS[name].value !== undefined;
}

function checkChoice(name: FlagName, value: string): string {
  const { choices } = FLAGS[name];
  if (!choices || choices.includes(value)) return value;
  throw new UserError(`--${name} cannot be "${value}". Use ${listChoices(choices)}.`);
}

/** yargs ends its complaint with the flag's name. */
function misusedFlag(message: string): UserError {
  const word = message.split(' ').at(-1)!;
  const name = flagSpelled(word.length === 1 ? `-${word}` : `--${word}`);
  if (!name) return new UserError(`${message}. See kloupe --help.`);
  const { value } = FLAGS[name];
  return new UserError(value ? `--${name} needs a value: --${name} ${value}.` : `--${name} takes no value.`);
}

function unknownFlag(word: string, command: Command): UserError {
  const typed = word.replace(/^-+/, '');
  const [nearest] = typed.length > 2 ? findValues(flagsOf(command), typed) : [];
  const wayOut = nearest ? `Did you mean --${nearest}?` : `See ${commandLine(command)} --help.`;
  return new UserError(`${word} is not a flag. ${wayOut}`);
}

function misplacedFlag(name: FlagName, command: Command): UserError {
  if (name === 'json' && command.flags.includes('format')) {
    return new UserError('--json is for reports such as summary. For events, use --format jsonl.');
  }
  const owners = COMMANDS.filter((owner) => flagsOf(owner).includes(name)).map((owner) => owner.name);
  const owner = owners.length > 1 ? listChoices(owners) : (owners[0] ?? 'the explorer');
  return new UserError(`--${name} goes with ${owner}. See ${commandLine(command)} --help.`);
}

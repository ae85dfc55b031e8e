import { commandLine, flagsOf, readsLogs, type Command } from './command';
import { COMMANDS, explore } from './commands';
import { FILTER_FLAGS, FLAGS, GENERAL_FLAGS, type FlagName } from './flags';
import { listChoices } from '../text/list';

const NAME_WIDTH = 24;

const QUERY_EXAMPLES = [
  ['webhook -"failing open"', 'a word, without a phrase; also a | b, ( ), /regex/'],
  ['~webhok', 'the nearest words of this log'],
  ['verb:update ns:kube-*', 'also name: agent: audit: trace: input: pattern:'],
  ['status:5xx duration>1s', 'also is:trace is:request is:noise key=value'],
] as const;

export function helpText(command: Command): string {
  const shared = [
    section('Filters', FILTER_FLAGS.flatMap(flagEntry)),
    section('General', GENERAL_FLAGS.flatMap(flagEntry)),
    section(
      'Queries',
      QUERY_EXAMPLES.map(([query, meaning]) => entry(query, meaning)),
    ),
    ['Exit code: 0 done; 1 export matched nothing or --fail-on was met; 2 an error.'],
  ];
  const commands = COMMANDS.map(({ name, description }) => entry(name, description, 11));
  const sections = [
    [`Usage: ${commandLine(command)} ${command.operands} [flags]`, '', sentence(command.description)],
    readsLogs(command) ? ['INPUT is a file, a folder, or - for standard input.'] : [],
    section('Commands', command === explore ? commands : []),
    section(
      'Examples',
      command.examples.flatMap(([purpose, line]) => [`  # ${purpose}`, `  ${line}`]),
    ),
    section('Flags', (readsLogs(command) ? command.flags : flagsOf(command)).flatMap(flagEntry)),
    ...(readsLogs(command) ? shared : []),
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? `${lines.join('\n')}\n` : [])).join('\n');
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`${title}:`, ...lines] : [];
}

function entry(name: string, description: string, width = NAME_WIDTH): string {
  return `  ${name.padEnd(width)} ${description}`;
}

function flagEntry(name: FlagName): string[] {
  const { short, value, choices, description } = FLAGS[name];
  const spelling = `${short ? `-${short},` : '   '} --${name} ${value ?? ''}`;
  return choices
    ? [entry(spelling, `${listChoices(choices)};`), entry('', description)]
    : [entry(spelling, description)];
}

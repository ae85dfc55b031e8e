import { CaseFile } from '../settings/case-file';
import { quoteForShell } from '../text/escape';
import { flagsOf, type Arguments } from './command';
import { entriesOf, readOptions, SHARED_FLAGS, type Options } from './flags';
import type { Host, Printer } from './printer';
import { hasPipedInput, namesSource } from './reading';

/** Takes from `--casefile` whatever the command line leaves out: the inputs, the query, the year and the zone. */
export function resumeCase(
  typed: Arguments,
  given: Options,
  host: Host,
  out: Printer,
): { caseFile: CaseFile; options: Options } {
  const { command } = typed;
  const caseFile = CaseFile.open(given.value('casefile')!);
  const { inputs, query, year, tz } = caseFile.contents;
  // A case about a pipe is resumed by piping again.
  const isPiped =
    inputs.length === 0 && (!caseFile.exists || caseFile.contents.otherSources.join() === '-') && hasPipedInput(host);
  const operands =
    namesSource(command, given) || isPiped ? typed.operands : [...typed.operands, ...caseFile.savedInputs()];
  const flags = new Map(typed.flags);
  if (year !== undefined && !flags.has('year')) flags.set('year', [year]);
  if (tz !== undefined && !flags.has('tz')) flags.set('tz', [tz]);
  if (query !== '' && !entriesOf(SHARED_FLAGS.Filters).some(([name]) => flags.has(name))) {
    flags.set('query', [query]);
    if (command.name !== '' || !out.isTerminal)
      out.note(`Using the case's query, ${quoteForShell(query)}. For the whole log, add -q ''.`);
  }
  return { caseFile, options: readOptions(operands, flags, flagsOf(command)) };
}

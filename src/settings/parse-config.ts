import { parse, TomlError } from 'smol-toml';
import type { Rule } from '../analysis/knowledge/schema';
import { RuleError, unknownCauses, validateRule } from '../analysis/knowledge/validate';
import { attempt } from '../input/attempt';
import { UserError } from '../model/errors';
import { parseQuery, upgradeStoredQuery } from '../query/syntax/parse';

export interface Config {
  /** Queries for the events that the explorer starts without. */
  readonly hide: readonly string[];
  /** What `@name` stands for. */
  readonly queries: ReadonlyMap<string, string>;
  readonly rules: readonly Rule[];
  /** Mistakes that leave the rest usable. */
  readonly warnings: readonly string[];
}

/** The keys that lead to a value: `['rules', 0, 'match']`. */
type KeyPath = readonly (string | number)[];

class Mistake extends Error {
  constructor(
    readonly keys: KeyPath,
    message: string,
  ) {
    super(message);
  }
}

/** Throws a UserError that names the line of the first mistake. */
export function parseConfig(text: string, path: string): Config {
  try {
    const { hide = [], queries = {}, rules = [], ...others } = parse(text);
    const [unknown] = Object.keys(others);
    if (unknown !== undefined)
      throw new Mistake([unknown], `"${unknown}" is not a setting. Use hide, queries or rules.`);
    const own = readRules(rules);
    const warnings = own.flatMap((rule, index) =>
      unknownCauses(rule, own).map(
        (name) =>
          `${path}, line ${lineOf(text, ['rules', index, 'causes'])}: "${name}" in causes is not a kind, so it is ignored.`,
      ),
    );
    return { hide: readHide(hide), queries: readQueries(queries), rules: own, warnings };
  } catch (error) {
    if (error instanceof Mistake) throw new UserError(`${path}, line ${lineOf(text, error.keys)}: ${error.message}`);
    if (error instanceof TomlError)
      throw new UserError(`${path}, line ${error.line}: ${error.message.split('\n')[0]}.`);
    throw error;
  }
}

function readHide(hide: unknown): string[] {
  if (!Array.isArray(hide)) throw new Mistake(['hide'], `hide is a list of queries, as in hide = ['"Skipping API"'].`);
  return hide.map((query, index) => readQuery(query, ['hide', index]));
}

function readQueries(table: unknown): Map<string, string> {
  if (typeof table !== 'object' || Array.isArray(table))
    throw new Mistake(['queries'], 'Write [queries], and below it lines such as slow = "duration>1s".');
  const queries = new Map(
    Object.entries(table!).map(([name, query]) => {
      if (!/^[\w-]+$/.test(name))
        throw new Mistake(['queries', name], "A query's name has only letters, digits, - and _.");
      return [name, readQuery(query, ['queries', name])];
    }),
  );
  for (const name of queries.keys()) {
    // A Set's loop also visits what is added during it.
    const used = new Set(namesIn(queries.get(name)));
    for (const other of used) for (const next of namesIn(queries.get(other))) used.add(next);
    if (used.has(name)) throw new Mistake(['queries', name], `@${name} is defined in terms of itself.`);
  }
  return queries;
}

function namesIn(query = ''): string[] {
  return query.replace(/"(?:[^"\\]|\\.)*"/g, '').match(/(?<=(?:^|[\s(|])[-!]*@)[\w-]+/g) ?? [];
}

function readQuery(query: unknown, keys: KeyPath): string {
  if (typeof query !== 'string' || query.trim() === '') throw new Mistake(keys, 'Give a query, in quotes.');
  try {
    const upgraded = upgradeStoredQuery(query);
    parseQuery(upgraded);
    return upgraded;
  } catch (error) {
    throw error instanceof UserError ? new Mistake(keys, error.message) : error;
  }
}

function readRules(rules: unknown): Rule[] {
  if (!Array.isArray(rules)) throw new Mistake(['rules'], 'Start each rule with [[rules]], in double brackets.');
  return rules.map((rule, index) => {
    try {
      return validateRule(rule);
    } catch (error) {
      throw error instanceof RuleError
        ? new Mistake(['rules', index, ...(error.key ? [error.key] : [])], error.message)
        : error;
    }
  });
}

/**
 * The library gives no positions, so this finds the shortest start of the file that has the value. A list that is still
 * open is closed first, so that each of its items has its own line. A key that is missing counts as its table's line.
 */
function lineOf(text: string, keys: KeyPath): number {
  const lines = text.split('\n');
  const index = lines.findIndex((_, last) =>
    ['', '\n]'].some((ending) =>
      hasValue(
        lines
          .slice(0, last + 1)
          .join('\n')
          .trimEnd() + ending,
        keys,
      ),
    ),
  );
  return index < 0 ? lineOf(text, keys.slice(0, -1)) : index + 1;
}

function hasValue(text: string, keys: KeyPath): boolean {
  const table: unknown = attempt(() => parse(text));
  return keys.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], table) !== undefined;
}

import { REQUEST_KEYS } from '../analysis/requests/requests';
import { quoteForShell } from '../text/escape';
import { SEVERITIES } from '../model/severity';
import { flagsOf, readsLogs, type Command } from './command';
import { FLAGS, type FlagName } from './flags';

// The scripts hold all that they need, so a Tab never waits for Node to start. `commands` includes the explorer.

const SUGGESTIONS: Partial<Record<FlagName, readonly string[]>> = { severity: SEVERITIES, by: REQUEST_KEYS };
const SHELLS = 'bash zsh';

function valuesOf(name: FlagName): string {
  return (FLAGS[name].choices ?? SUGGESTIONS[name] ?? []).join(' ');
}

function spellings(name: FlagName): string[] {
  const { short } = FLAGS[name];
  return short ? [`--${name}`, `-${short}`] : [`--${name}`];
}

export function bashScript(commands: readonly Command[]): string {
  const names = commands.map(({ name }) => name).filter(Boolean);
  const valueCases = (Object.keys(FLAGS) as FlagName[])
    .filter((name) => FLAGS[name].value)
    .map((name) => {
      const action = FLAGS[name].value === 'FILE' ? '_kloupe_files' : `_kloupe_words '${valuesOf(name)}'`;
      return `    ${spellings(name).join('|')}) ${action}; return ;;`;
    });
  const flagCases = commands.map((command) => {
    const flags = flagsOf(command).map((name) => `--${name}`);
    return `      '${command.name}') _kloupe_words '${flags.join(' ')}' ;;`;
  });
  return `_kloupe_words() { COMPREPLY+=($(compgen -W "$1" -- "$word")); }

_kloupe_files() {
  local file
  compopt -o filenames -o default 2>/dev/null
  while IFS= read -r file; do COMPREPLY+=("$file"); done < <(compgen -f -- "$word")
}

_kloupe() {
  local word=\${COMP_WORDS[COMP_CWORD]} flag=\${COMP_WORDS[COMP_CWORD-1]} command=
  COMPREPLY=()
  # bash splits --flag=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=\${COMP_WORDS[COMP_CWORD-2]}; fi
  case $flag in
${valueCases.join('\n')}
  esac
  case \${COMP_WORDS[1]} in ${names.join('|')}) ((COMP_CWORD > 1)) && command=\${COMP_WORDS[1]} ;; esac
  if [[ $word == -* ]]; then
    case $command in
${flagCases.join('\n')}
    esac
  elif [[ $command == completion ]]; then
    _kloupe_words '${SHELLS}'
  else
    ((COMP_CWORD == 1)) && _kloupe_words '${names.join(' ')}'
    _kloupe_files
  fi
}

complete -F _kloupe kloupe
`;
}

export function zshScript(commands: readonly Command[]): string {
  const named = commands.filter(({ name }) => name !== '');
  const argumentsOf = (command: Command, operands: string): string =>
    ['_arguments -s -S', ...flagsOf(command).flatMap(zshSpecs).concat(operands).map(quoteForShell)].join(
      ' \\\n        ',
    );
  const cases = commands.map((command) => {
    if (command.name === '') return `    *)\n      ${argumentsOf(command, '*:input:_kloupe_first')} ;;`;
    const operands = readsLogs(command) ? '*:input:_files' : `1:shell:(${SHELLS})`;
    return `    ${command.name})\n      shift words; ((CURRENT--))\n      ${argumentsOf(command, operands)} ;;`;
  });
  return `#compdef kloupe

_kloupe_first() {
  local -a names=(
${named.map(({ name, description }) => `    ${quoteForShell(`${name}:${description}`)}`).join('\n')}
  )
  ((CURRENT == 2)) && _describe command names
  _files
}

_kloupe() {
  local command=
  ((CURRENT > 2)) && command=$words[2]
  case $command in
${cases.join('\n')}
  esac
}

# Either autoloaded from a file named _kloupe, or evaluated.
if [[ $funcstack[1] == _kloupe ]]; then _kloupe "$@"; else compdef _kloupe kloupe; fi
`;
}

function zshSpecs(name: FlagName): string[] {
  const { value, description } = FLAGS[name];
  const action = value === 'FILE' ? '_files' : valuesOf(name) ? `(${valuesOf(name)})` : ' ';
  const meaning = `[${description.replace(/[[\]:]/g, '\\$&')}]`;
  return spellings(name).map((flag) =>
    value ? `*${flag}${flag.startsWith('--') ? '=' : '+'}${meaning}:${value}:${action}` : flag + meaning,
  );
}

import { basename } from 'node:path';
import { UserError } from '../../model/errors';
import { quoteForShell } from '../../text/escape';
import { EXIT, flagsOf, readsLogs, type Command } from '../command';
import { entriesOf, FLAGS, type Flag, type FlagName } from '../flags';

export function completionCommand(others: readonly Command[], explore: Command): Command {
  const completion: Command = {
    name: 'completion',
    operands: '[bash|zsh]',
    description: 'print the completion script for bash or zsh',
    flags: {},
    examples: [
      ['In ~/.bashrc', 'eval "$(kloupe completion bash)"'],
      ['In ~/.zshrc, after compinit', 'eval "$(kloupe completion zsh)"'],
    ],
    async run({ options, host, out }) {
      const [shell = basename(host.env.SHELL ?? '') === 'zsh' ? 'zsh' : 'bash', ...extra] = options.operands;
      if ((shell !== 'bash' && shell !== 'zsh') || extra.length > 0) {
        throw new UserError(`There are no completions for "${options.operands.join(' ')}". Use bash or zsh.`);
      }
      await out.data((shell === 'bash' ? bashScript : zshScript)([...others, completion, explore]));
      return EXIT.done;
    },
  };
  return completion;
}

// The scripts hold all that they need, so a Tab never waits for Node to start. `commands` includes the explorer.

const SHELLS = 'bash zsh';

function valuesOf({ choices, suggestions }: Flag): string {
  return (choices ?? suggestions ?? []).join(' ');
}

function spellings(name: FlagName, { short }: Flag): string[] {
  return short ? [`--${name}`, `-${short}`] : [`--${name}`];
}

function bashScript(commands: readonly Command[]): string {
  const names = commands.map(({ name }) => name).filter(Boolean);
  const valueCases = commands.flatMap((command) =>
    entriesOf(flagsOf(command)).flatMap(([name, flag]) => {
      // Most flags mean the same in every command.
      const owner = flag === FLAGS[name] ? '*' : `'${command.name}'`;
      const action = flag.value === 'FILE' ? '_kloupe_files' : `_kloupe_words '${valuesOf(flag)}'`;
      const patterns = spellings(name, flag).map((spelling) => `${owner}:${spelling}`);
      return flag.value ? `    ${patterns.join('|')}) ${action}; return ;;` : [];
    }),
  );
  const flagCases = commands.map((command) => {
    const flags = Object.keys(flagsOf(command)).map((name) => `--${name}`);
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
  case \${COMP_WORDS[1]} in ${names.join('|')}) ((COMP_CWORD > 1)) && command=\${COMP_WORDS[1]} ;; esac
  case $command:$flag in
${[...new Set(valueCases)].join('\n')}
  esac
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

function zshScript(commands: readonly Command[]): string {
  const named = commands.filter(({ name }) => name !== '');
  const argumentsOf = (command: Command, operands: string): string =>
    ['_arguments -s -S', ...entriesOf(flagsOf(command)).flatMap(zshSpecs).concat(operands).map(quoteForShell)].join(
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

function zshSpecs([name, definition]: [FlagName, Flag]): string[] {
  const { value, description } = definition;
  const action = value === 'FILE' ? '_files' : valuesOf(definition) ? `(${valuesOf(definition)})` : ' ';
  const meaning = `[${description.replace(/[[\]:]/g, '\\$&')}]`;
  return spellings(name, definition).map((flag) =>
    value ? `*${flag}${flag.startsWith('--') ? '=' : '+'}${meaning}:${value}:${action}` : flag + meaning,
  );
}

import { basename } from 'node:path';
import { UserError } from '../../model/errors';
import { EXIT, type Command } from '../command';
import { bashScript, zshScript } from '../completion-scripts';

export const completion: Command = {
  name: 'completion',
  operands: '[bash|zsh]',
  description: 'print the completion script for bash or zsh',
  flags: [],
  examples: [
    ['In ~/.bashrc', 'eval "$(kloupe completion bash)"'],
    ['In ~/.zshrc, after compinit', 'eval "$(kloupe completion zsh)"'],
  ],
  async run({ options, host, out, commands }) {
    const [shell = basename(host.env.SHELL ?? '') === 'zsh' ? 'zsh' : 'bash', ...others] = options.operands;
    if ((shell !== 'bash' && shell !== 'zsh') || others.length > 0) {
      throw new UserError(`There are no completions for "${options.operands.join(' ')}". Use bash or zsh.`);
    }
    await out.data((shell === 'bash' ? bashScript : zshScript)(commands));
    return EXIT.done;
  },
};

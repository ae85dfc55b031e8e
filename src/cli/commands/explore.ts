import { EXIT, type Command } from '../command';
import { inputsOf, open } from '../reading';
import { exportEvents } from './export';

export const explore: Command = {
  name: '',
  operands: '[INPUT...]',
  description: 'explore Kubernetes control-plane logs. Into a pipe, the same as export',
  flags: exportEvents.flags,
  examples: [
    ['Explore a file; ? lists the keys', 'kloupe apiserver.log'],
    ['Explore a running apiserver', 'kubectl logs -f -n kube-system kube-apiserver-cp1 | kloupe'],
    ['Start with a filter', "kloupe apiserver.log -q 'webhook severity>=warning'"],
    ["See a command's own flags", 'kloupe export --help'],
  ],
  async run(invocation) {
    const { options, host } = invocation;
    const hasScreen = host.stdout.isTTY && host.env.TERM !== 'dumb';
    if (!hasScreen || exportEvents.flags.some(options.has)) return exportEvents.run(invocation);

    const load = await open(invocation);
    try {
      // Imported here so that commands never evaluate React.
      const { runExplorer } = await import('../../tui/run-explorer');
      const { query, year, zone, color } = options;
      await runExplorer({ load, query, inputs: inputsOf(invocation), year, zone, ascii: options.has('ascii'), color });
    } finally {
      load.close();
    }
    return EXIT.done;
  },
};

import { UserError } from '../../model/errors';
import { EXIT, type Command } from '../command';
import { entriesOf, pickFlags } from '../flags';
import { baselineOptions, inputsOf, open } from '../reading';
import { exportEvents } from './export';

export const explore: Command = {
  name: '',
  operands: '[INPUT...]',
  description: 'explore Kubernetes control-plane logs. Into a pipe, the same as export',
  flags: { ...pickFlags('baseline'), ...exportEvents.flags },
  examples: [
    ['Explore a file; ? lists the keys', 'kloupe apiserver.log'],
    ['Explore a running apiserver', 'kubectl logs -f -n kube-system kube-apiserver-cp1 | kloupe'],
    ['Start with a filter', "kloupe apiserver.log -q 'webhook severity>=warning'"],
    ['What went wrong, without the explorer', 'kloupe findings apiserver.log'],
    ["See a command's own flags", 'kloupe export --help'],
  ],
  async run(invocation) {
    const { options, host } = invocation;
    const baselinePath = options.value('baseline');
    const hasScreen = host.stdout.isTTY && host.env.TERM !== 'dumb';
    if (!hasScreen || entriesOf(exportEvents.flags).some(([flag]) => options.has(flag))) {
      if (baselinePath === undefined) return exportEvents.run(invocation);
      throw new UserError('--baseline is for the explorer. For a report, use kloupe diff BASELINE INPUT.');
    }

    const inputs = inputsOf(invocation);
    let load, baseline;
    try {
      if (baselinePath !== undefined) baseline = await open(invocation, baselineOptions(baselinePath, inputs));
      load = await open(invocation, { follow: options.has('follow'), keepNewest: true });
      // Imported here so that commands never evaluate React.
      const { runExplorer } = await import('../../tui/run-explorer');
      const { query, year, zone, color } = options;
      await runExplorer({ load, baseline, query, inputs, year, zone, ascii: options.has('ascii'), color });
      // The explorer went on with what had been read. A script must still learn that it was not all.
      if (load.error) throw load.error;
    } finally {
      load?.close();
      baseline?.close();
    }
    return EXIT.done;
  },
};

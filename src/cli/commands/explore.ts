import type { Command } from '../command';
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
  run: exportEvents.run,
};

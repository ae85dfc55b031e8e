// etcd's database against its quota, from the sizes that it logs at each compaction. The limits are those of etcd's own
// alerts: etcdDatabaseQuotaLowSpace, etcdExcessiveDatabaseGrowth and etcdDatabaseHighFragmentationRatio.

import { HOUR } from '../../../model/time';
import { formatBytes } from '../../../text/numbers';
import { groupBy } from '../../collections';
import type { Context } from '../context';
import type { Episode, Facts } from '../episode';
import type { LandmarkLine } from '../landmarks';
import { stretchAt } from '../stretches';
import { topicOf } from '../topic';
import { formatTime, programOf } from '../wording';

const DEFAULT_QUOTA = 2 ** 31;
const NEARLY_FULL = 0.95;
const HORIZON = 4 * HOUR;
/** Fewer compactions than this show no trend. */
const FEWEST_SIZES = 4;
const FRAGMENTED = { share: 0.5, usedBytes: 100 * 2 ** 20 };

/** If one of the `others` shows that it has since reached its quota, that says more. */
export function findEtcdSize(context: Context, others: readonly Episode[]): Episode[] {
  const { store } = context;
  return [...groupBy(context.landmarks('etcd-size'), ({ place }) => place)].flatMap(([place, lines]) => {
    const sizes = lines.filter(({ names, row }) => names.size && context.isSelected(row));
    const recent = sizes.filter(({ row }) => store.time(sizes.at(-1)!.row) - store.time(row) <= HORIZON);
    const stated = Number(lines.findLast(({ names }) => names.quota)?.names.quota);
    const facts = recent.length > 0 && verdictOn(context, recent, stated);
    const isFull = ({ topic, start }: Episode): boolean =>
      topic.condition === 'etcd-full' && start >= store.time(recent.at(-1)!.row);
    if (!facts || others.some(isFull)) return [];
    const topic = topicOf('etcd-size', () => facts, place.name);
    const severity = facts.variant === 'etcd-fragmented' ? 'info' : 'warning';
    const rows = Uint32Array.from(recent, ({ row }) => row);
    return { ...stretchAt(context.store, rows), topic, severity, significance: 'alarm', state: 'ongoing' };
  });
}

function verdictOn(context: Context, sizes: readonly LandmarkLine[], stated: number): Facts | undefined {
  const [first, last] = [sizes[0]!, sizes.at(-1)!];
  const [size, used] = [Number(last.names.size), Number(last.names.used)];
  // A database that is larger than the default quota has a larger one.
  const quota = stated || (size <= DEFAULT_QUOTA ? DEFAULT_QUOTA : Infinity);
  const program = programOf(context, last.place) || 'etcd';
  const values = { program, size: formatBytes(size), quota: formatBytes(quota), isAssumed: !stated };
  if (size >= quota * NEARLY_FULL) return { values };
  const elapsed = context.store.time(last.row) - context.store.time(first.row);
  const left = ((quota - size) * elapsed) / (size - Number(first.names.size));
  const isSteady = sizes.length >= FEWEST_SIZES && size > Number(sizes.at(-2)!.names.size);
  if (isSteady && left > 0 && left < HORIZON) {
    return { variant: 'etcd-growing', values: { ...values, left: formatTime(left) } };
  }
  const isFragmented = used > FRAGMENTED.usedBytes && used < size * FRAGMENTED.share;
  return isFragmented ? { variant: 'etcd-fragmented', values: { ...values, used: formatBytes(used) } } : undefined;
}

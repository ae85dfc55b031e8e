import { clusterOf, factsOf, type Cluster } from '../../analysis/cluster/cluster';
import { serverVersion } from '../../analysis/summary';
import type { Notice } from '../../model/notice';
import { offsetAt } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { formatDay, formatZone } from '../../text/clock';
import { toOneLine } from '../../text/escape';
import { formatBytes, listFirst, plural } from '../../text/numbers';
import { lineWidth, span, type Line, type Style } from '../../text/styled';
import { HEADING, KEY, NOTICE, PROBLEM, QUIET } from '../../text/styles';
import { textWidth, truncate } from '../../text/width';
import { hasEnded } from '../../workspace/load';
import { memoizeLast } from '../computation';
import { hasPipeEnded, isLoss, noticesOf } from '../features/notices/state';
import type { Scene } from '../scene';
import { spread } from '../widgets/text';

const PROGRESS_CELLS = 10;

/** The version is near the start of a log, so the answer cannot change once that much has loaded. */
const versionOf = memoizeLast((store: EventStore, rowsSeen: number) =>
  rowsSeen > 0 ? serverVersion(store) : undefined,
);

export function drawTitleBar(scene: Scene): Line {
  const { load, columns, glyphs } = scene;
  const cluster = load.state === 'loading' ? undefined : clusterOf(scene.store);
  const name = truncate(toOneLine(load.title), Math.floor(columns * (cluster ? 0.3 : 0.4)), glyphs.ellipsis);
  const title = scene.view.title?.(scene);
  const middle = title ? [span(` ${glyphs.pointer} `, QUIET), ...title] : aboutLog(scene, cluster);
  const room = columns - textWidth(name);
  const status = drawStatus(scene, room, room - lineWidth(middle) - 2);
  return spread(
    scene,
    [span(name, title ? QUIET : HEADING), ...middle],
    lineWidth(status) < room ? status : [],
    columns,
  );
}

function aboutLog({ store, load }: Scene, cluster: Cluster | undefined): Line {
  const { timeSpan, zone } = store;
  const offset = timeSpan ? offsetAt(timeSpan.start, zone) : 0;
  const days = new Set(timeSpan && [formatDay(timeSpan.start, zone), formatDay(timeSpan.end, zone)]);
  const stated = cluster && factsOf(cluster, zone);
  const facts = [
    stated?.version || versionOf(store, Math.min(store.endRow, 10_000)),
    stated?.nodes,
    stated?.time || [...days].join(' to '),
    offset !== 0 && `UTC${formatZone(offset)}`,
    !stated?.nodes && plural(store.count, 'event'),
    hasPipeEnded(load) && 'pipe ended',
  ];
  return facts.flatMap((fact) => (fact ? [span(`  ${toOneLine(fact)}`)] : []));
}

/** A loss shows in every view, over the rest of the title if need be. Other notices take only the `spare` cells. */
function drawStatus(scene: Scene, room: number, spare: number): Line {
  const { load, glyphs } = scene;
  const notices = noticesOf(scene);
  const withKey = (text: string, style: Style): Line => [
    span(`${truncate(text, room - 6, glyphs.ellipsis)} `, style),
    span('(i)', KEY),
  ];
  const labelsOf = (some: Notice[]): string[] => [...new Set(some.map(({ label }) => toOneLine(label)))];
  if (load.state === 'failed') return withKey('incomplete: loading failed', PROBLEM);
  if (notices.some(isLoss)) return withKey(listFirst(labelsOf(notices.filter(isLoss)), 1), PROBLEM);
  if (load.progress) return [span(truncate(toOneLine(load.progress), room - 2, glyphs.ellipsis), NOTICE)];
  if (load.state === 'loading') return drawProgress(scene);
  const working = hasEnded(load) && isCatchingUp(scene) ? [span(`still working${glyphs.ellipsis}`, NOTICE)] : [];
  const labels = labelsOf(notices);
  if (labels.length === 0 || scene.view.title?.(scene)) return working;
  if (working.length > 0) return [...working, span(' (i)', KEY)];
  const count = plural(labels.length, 'notice');
  return withKey([labels.join(', '), listFirst(labels, 1)].find((text) => text.length + 4 <= spare) ?? count, NOTICE);
}

/** What the view shows was worked out from only the first part of the log. */
function isCatchingUp({ view, results, selection }: Scene): boolean {
  return selection.isBehind || (view.jobs ?? []).some((job) => results.of(job).isBehind);
}

function drawProgress({ load, glyphs }: Scene): Line {
  if (!load.totalBytes) return [span(`loading ${formatBytes(load.bytesRead)}`, NOTICE)];
  // Bytes are read well before their events are stored, so that all are read does not mean that the load is done.
  if (load.bytesRead >= load.totalBytes) return [span(`loading${glyphs.ellipsis}`, NOTICE)];
  const fraction = load.bytesRead / load.totalBytes;
  const filled = Math.floor(fraction * PROGRESS_CELLS);
  return [
    span(`loading ${glyphs.barSolid.repeat(filled)}`, NOTICE),
    span(glyphs.barFaint.repeat(PROGRESS_CELLS - filled), QUIET),
    span(`${Math.floor(fraction * 100)}%`.padStart(5), NOTICE),
  ];
}

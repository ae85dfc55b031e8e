import { Text } from 'ink';
import type { ReactElement } from 'react';
import { serverVersion } from '../../analysis/summary';
import type { EventStore } from '../../store/event-store';
import { formatDay, formatZone } from '../../text/clock';
import { toOneLine } from '../../text/escape';
import { formatBytes, plural } from '../../text/numbers';
import { lineWidth, span, type Line } from '../../text/styled';
import { KEY, NOTICE, PROBLEM, QUIET } from '../../text/styles';
import { textWidth, truncate } from '../../text/width';
import { memoizeLast } from '../computation';
import type { Scene, SceneProps } from '../scene';
import { Lines, LiveText, Strip } from '../widgets/components';
import { viewOf } from './keymap';

const PROGRESS_CELLS = 10;

/** The version is near the start of a log, so the answer cannot change once that much has loaded. */
const versionOf = memoizeLast((store: EventStore, rowsSeen: number) =>
  rowsSeen > 0 ? serverVersion(store) : undefined,
);

export function TitleBar({ scene }: SceneProps): ReactElement {
  const { load, columns, glyphs } = scene;
  const name = truncate(toOneLine(load.title), Math.floor(columns * 0.4), glyphs.ellipsis);
  const title = viewOf(scene.state).title?.(scene);
  const middle = title ? [span(` ${glyphs.pointer} `, QUIET), ...title] : aboutLog(scene);
  const room = columns - textWidth(name);
  const status = drawLoadState(scene) ?? (title ? [] : drawNotices(scene, room - lineWidth(middle) - 2));
  const end = status.length > 0 && lineWidth(status) < room ? [span(' '), ...status] : [];
  return (
    <Strip>
      <Text bold={!title} dimColor={Boolean(title)} wrap="truncate">
        {name}
      </Text>
      <Lines width={room - lineWidth(end)} lines={[middle]} />
      <LiveText line={end} />
    </Strip>
  );
}

function aboutLog({ store }: Scene): Line {
  const { timeSpan, zoneOffset } = store;
  const days = new Set(timeSpan && [formatDay(timeSpan.start, zoneOffset), formatDay(timeSpan.end, zoneOffset)]);
  const facts = [
    versionOf(store, Math.min(store.endRow, 10_000)),
    [...days].join(' to '),
    zoneOffset !== 0 && `UTC${formatZone(zoneOffset)}`,
    plural(store.count, 'event'),
  ];
  return facts.flatMap((fact) => (fact ? [span(`  ${toOneLine(fact)}`)] : []));
}

function drawLoadState({ load, glyphs }: Scene): Line | undefined {
  if (load.state === 'failed') return [span('incomplete: loading failed ', PROBLEM), span('(i)', KEY)];
  if (load.state !== 'loading') return undefined;
  if (!load.totalBytes) return [span(`loading ${formatBytes(load.bytesRead)}`, NOTICE)];
  const fraction = Math.min(1, load.bytesRead / load.totalBytes);
  const filled = Math.round(fraction * PROGRESS_CELLS);
  return [
    span(`loading ${glyphs.barSolid.repeat(filled)}`, NOTICE),
    span(glyphs.barFaint.repeat(PROGRESS_CELLS - filled), QUIET),
    span(`${Math.floor(fraction * 100)}%`.padStart(5), NOTICE),
  ];
}

function drawNotices({ load }: Scene, room: number): Line {
  const labels = [...new Set(load.notices.map(({ label }) => toOneLine(label)))];
  if (labels.length === 0) return [];
  const choices = [labels.join(', '), `${labels[0]} +${labels.length - 1}`, plural(labels.length, 'notice')];
  return [span(`${choices.find((text) => text.length + 4 <= room) ?? choices[2]} `, NOTICE), span('(i)', KEY)];
}

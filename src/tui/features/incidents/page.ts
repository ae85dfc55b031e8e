import { clusterOf, describeCluster } from '../../../analysis/cluster/cluster';
import type { Incident } from '../../../analysis/diagnosis/incidents';
import { paragraphsOf } from '../../../reports/incidents';
import { clockOf } from '../../../reports/report';
import { formatCount, plural } from '../../../text/numbers';
import { span, type Line } from '../../../text/styled';
import { HEADING, NOTICE, QUIET } from '../../../text/styles';
import { wrapAfter } from '../../../text/wrap';
import type { Scene } from '../../scene';
import { asCursor, gutter, wrapText } from '../../widgets/text';
import { withoutHiding } from '../search/state';
import {
  drawCoverage,
  drawIncident,
  drawParagraph,
  drawUnexplained,
  drawVerdict,
  isCalm,
  STILL_LOOKING,
  wrapItem,
} from './lines';
import {
  ALL_UNEXPLAINED,
  entriesOf,
  isIncident,
  isStillLooking,
  selectedIndex,
  type Diagnosed,
  type Entry,
} from './state';

const WIDTH_FOR_LENGTH = 60;

/** An incident that is not selected says only what it has to do with the others. */
const CLAIM_LABELS = ['Possibly: ', 'So: '];

function drawDetails({ state, store, columns }: Scene, incident: Incident, isSelected: boolean): Line[] {
  const paragraphs = paragraphsOf(incident, clockOf(store))
    .filter(([label]) => isSelected || CLAIM_LABELS.includes(label))
    .flatMap(([label, text]) => drawParagraph(label, text, columns));
  const shown = withoutHiding(state.query) === '' ? 'them' : 'those of the cause';
  const evidence = `${plural(incident.evidence.length, 'event')}; Enter shows ${shown}.`;
  return isSelected ? [...paragraphs, ...drawParagraph('Evidence: ', evidence, columns, QUIET)] : paragraphs;
}

/**
 * The entries that lead up to the selected one, that one with all its details, and what follows. Only as many of the
 * others are drawn as could be in sight.
 */
export function pageOf(scene: Scene, table: Diagnosed): { before: Line[][]; selected: Line[]; after: Line[] } {
  const { store, columns, bodyHeight } = scene;
  const { problems, unexplained } = table.diagnosis;
  const [entries, index, isLooking] = [entriesOf(scene), selectedIndex(scene), isStillLooking(scene)];
  const countWidth = Math.max(...unexplained.map(({ count }) => formatCount(count).length));

  const drawTitle = (entry: Entry): Line[] => {
    if (entry !== ALL_UNEXPLAINED)
      return wrapItem(
        isIncident(entry)
          ? drawIncident(entry, table, store, columns < WIDTH_FOR_LENGTH)
          : drawUnexplained(entry, countWidth),
        columns,
      );
    const count = plural(problems.unexplained, 'warning or error', 'warnings and errors');
    const isAll = unexplained.reduce((sum, each) => sum + each.count, 0) === problems.unexplained;
    return [[span(`Unexplained: ${count}`, HEADING), span(isAll ? '' : ', among them')]];
  };
  const drawEntry = (entry: Entry): Line[] => {
    const isSelected = entry === entries[index];
    const title = drawTitle(entry).map((line, at) => [gutter(scene, isSelected && at === 0), ...line]);
    const details = isIncident(entry) ? drawDetails(scene, entry, isSelected) : [];
    return [
      ...(entry === ALL_UNEXPLAINED && index !== table.items.length - 1 ? [[]] : []),
      ...(isSelected ? title.map((line) => asCursor(scene, line, columns)) : title),
      ...details,
    ];
  };

  const verdict = isLooking ? span(STILL_LOOKING, NOTICE) : drawVerdict(table);
  const cluster = scene.load.state === 'loading' ? undefined : clusterOf(store);
  const before = [
    cluster ? wrapText(describeCluster(cluster, store.zone), columns, QUIET, 1) : [],
    isCalm(table) ? wrapAfter([span(' ')], [verdict], columns, 1) : [],
    ...entries.slice(Math.max(0, index - bodyHeight), index).map(drawEntry),
  ];
  const selected = entries.slice(index, index + 1).flatMap(drawEntry);
  const coverage = [[], ...drawCoverage(isLooking ? [] : table.notes, columns)];
  // As a part of the last entry, the closing lines can always be scrolled to.
  if (index >= entries.length - 1) return { before, selected: [...selected, ...coverage], after: [] };
  const gap = isIncident(entries[index]) ? [[]] : [];
  return {
    before,
    selected,
    after: [...gap, ...entries.slice(index + 1, index + bodyHeight).flatMap(drawEntry), ...coverage],
  };
}

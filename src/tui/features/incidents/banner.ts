// The answer to "what went wrong?", in the three lines under the title.

import type { Incident } from '../../../analysis/diagnosis/incidents';
import { ROUTINE } from '../../../analysis/diagnosis/trees';
import { isAtLeast } from '../../../model/severity';
import type { EventStore } from '../../../store/event-store';
import { whatWasFound } from '../../../reports/findings';
import { toOneLine } from '../../../text/escape';
import { formatCount, listChoices } from '../../../text/numbers';
import { fitLine, lineWidth, span, type Line } from '../../../text/styled';
import { KEY, NOTICE, PROBLEM, QUIET } from '../../../text/styles';
import { cutKeepingCause } from '../../../text/wrap';
import type { Scene } from '../../scene';
import { layoutQuery } from '../../state';
import { inputLabels } from '../../widgets/names';
import { runsBanner } from '../runs/banner';
import { withoutHiding } from '../search/state';
import { drawIncident, drawUnexplained, drawVerdict, isCalm, isHealthy, STILL_LOOKING, type Item } from './lines';
import { incidentsJob, isStillLooking, showsBanner, type Diagnosed } from './state';

const BANNER_HEIGHT = 3;

/** From this width on, an incident's line has room for both its start and its length. */
const WIDTH_FOR_LENGTH = 120;

export function bannerLines(scene: Scene): readonly Line[] {
  if (!showsBanner(scene)) return [];
  return runsBanner(scene, BANNER_HEIGHT) ?? incidentLines(scene);
}

function incidentLines(scene: Scene): readonly Line[] {
  const { results, store, state } = scene;
  const { current, error } = results.of(incidentsJob);
  if (store.count === 0) return [];
  if (error) return [[span(` ${toOneLine(error.message)}`, PROBLEM)]];
  const isLooking = isStillLooking(scene);
  if (!current || (isLooking && isCalm(current))) return [[span(` ${STILL_LOOKING}`, NOTICE)]];
  const caveat = isLooking ? 'still looking' : withoutHiding(layoutQuery(state)) && 'within the filter';
  return summarize(scene, current, caveat);
}

/** "Nothing wrong" is never said without what the log cannot show. */
function verdictItem(table: Diagnosed): Item {
  const { unseen } = table.diagnosis.coverage;
  return {
    head: [drawVerdict(table, isHealthy(table) ? `${whatWasFound(table.diagnosis)} was found.` : undefined)],
    text: unseen.length > 0 ? [span(` The log cannot show ${listChoices(unseen)}.`)] : [],
  };
}

/** Beside an incident, unexplained warnings are not worth a row of the log. */
function unexplainedItems(table: Diagnosed, store: EventStore): Item[] {
  const {
    unexplained: [largest],
    problems,
  } = table.diagnosis;
  if (!largest || !(isCalm(table) || isAtLeast(largest.severity, 'error'))) return [];
  const count = `? ${formatCount(problems.unexplained)} unexplained${problems.unexplained > largest.count ? ', e.g.' : ':'} `;
  const program = inputLabels(store).size > 1 ? largest.program : '';
  return [{ head: [span(count, NOTICE)], text: drawUnexplained({ ...largest, program }).text }];
}

function drawClaim({ effects: [effect], possibly: [cause] }: Incident): Line {
  const text = effect ?? cause;
  return text ? [span(effect ? '  So: ' : '  Possibly: ', QUIET), span(toOneLine(text))] : [];
}

/** The lines to show, and how many more `f` lists, if one of those needs someone. */
function chooseItems(table: Diagnosed, store: EventStore, columns: number): { items: Item[]; others: number } {
  const draw = (incident: Incident): Item =>
    drawIncident(incident, table, store, columns < WIDTH_FOR_LENGTH, columns - 1);
  const alarms = table.items.filter(({ severity }) => severity !== 'info');
  const [first, , third] = alarms;
  // What followed from the first incident is added to its line. Where it does not fit there, it matters more than a
  // third incident, unless that is an error too.
  const claim = first ? drawClaim(first) : [];
  const fitsBeside = !first || lineWidth([...draw(first).head, ...draw(first).text, ...claim]) < columns;
  const hasOwnLine = claim.length > 0 && !fitsBeside && !(third && isAtLeast(third.severity, 'error'));
  const room = BANNER_HEIGHT - Number(hasOwnLine) - Number(isCalm(table));
  const unexplained = alarms.length < room ? unexplainedItems(table, store) : [];
  const harmless = table.items.filter(({ severity, kind }) => severity === 'info' && kind !== ROUTINE);
  const shown = [...alarms, ...harmless].slice(0, room - unexplained.length);
  const items = shown.map(draw);
  if (hasOwnLine) items.splice(1, 0, { head: claim.slice(0, 1), text: claim.slice(1) });
  else if (first && fitsBeside) items[0] = { ...items[0]!, text: [...items[0]!.text, ...claim] };
  return {
    items: [...(isCalm(table) ? [verdictItem(table)] : []), ...items, ...unexplained],
    others: alarms.length > shown.length ? table.items.length - shown.length : 0,
  };
}

function summarize({ store, columns, glyphs: { ellipsis } }: Scene, table: Diagnosed, caveat: string): Line[] {
  const { items, others } = chooseItems(table, store, columns);
  const remarks = items.map((_, at): Line => (at === 0 && caveat ? [span(`  ${caveat}`, NOTICE)] : []));
  // The count goes on the line from which it cuts the least.
  const widths = items.map(({ head, text }, at) => lineWidth([...head, ...text, ...remarks[at]!]));
  const shortest = widths.lastIndexOf(Math.min(...widths));
  if (others > 0)
    remarks[shortest] = [...remarks[shortest]!, span('  f', KEY), span(`: ${formatCount(others)} more`, QUIET)];
  return items.map(({ head, text }, index) => {
    const remark = remarks[index]!;
    const width = columns - 1 - lineWidth(remark);
    const line = [...head, ...cutKeepingCause(text, Math.max(1, width - lineWidth(head)), ellipsis)];
    return [span(' '), ...fitLine(line, width, ellipsis), ...remark];
  });
}

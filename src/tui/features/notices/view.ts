import { NOTICE, PROBLEM } from '../../../text/styles';
import { hasEnded } from '../../../workspace/load';
import { wrapText } from '../../widgets/text';
import { textView } from '../../widgets/views';
import { drawCoverage } from '../incidents/lines';
import { incidentsJob, isStillLooking } from '../incidents/state';
import { isLoss, noticesOf } from './state';

export const noticesView = textView(
  {
    name: 'notices',
    opener: { keys: ['i'], description: 'What was read, assumed, repaired or skipped' },
    jobs: [incidentsJob],
  },
  (scene) => {
    const { load, columns } = scene;
    const failure = load.error ? [{ label: 'loading failed', text: load.error.message, style: PROBLEM }] : [];
    const notices = [
      ...failure,
      ...(hasEnded(load) ? load.blankInputs : []).map((text) => ({ label: 'no log records', text, style: PROBLEM })),
      ...noticesOf(scene).map((notice) => ({ ...notice, style: isLoss(notice) ? PROBLEM : NOTICE })),
    ];
    const isLooking = isStillLooking(scene);
    const coverage = isLooking
      ? wrapText(`Still working out what the log covers${scene.glyphs.ellipsis}`, columns, NOTICE, 1)
      : drawCoverage(scene.results.of(incidentsJob).current?.notes, columns);
    if (notices.length === 0 && !isLooking)
      return [...coverage, [], ...wrapText('Nothing was assumed, repaired or skipped while reading.', columns, {}, 1)];
    return [
      ...coverage,
      ...notices.flatMap(({ label, text, style }) => [
        [],
        ...wrapText(label, columns, style, 1),
        ...wrapText(text, columns, {}, 3),
      ]),
    ];
  },
);

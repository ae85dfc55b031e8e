import { NOTICE, PROBLEM } from '../../../text/styles';
import { wrapText } from '../../widgets/text';
import { textView } from '../../widgets/views';
import { isLoss, noticesOf } from './state';

export const noticesView = textView(
  { name: 'notices', opener: { keys: ['i'], description: 'What was assumed, repaired or skipped while reading' } },
  (scene) => {
    const { load, columns } = scene;
    const failure = load.error ? [{ label: 'loading failed', text: load.error.message, style: PROBLEM }] : [];
    const notices = [
      ...failure,
      ...noticesOf(scene).map((notice) => ({ ...notice, style: isLoss(notice) ? PROBLEM : NOTICE })),
    ];
    if (notices.length === 0)
      return wrapText('The log was read as it is: nothing was assumed, repaired or skipped.', columns, {}, 1);
    return notices.flatMap(({ label, text, style }) => [
      [],
      ...wrapText(label, columns, style, 1),
      ...wrapText(text, columns, {}, 3),
    ]);
  },
);

import { NOTICE, PROBLEM } from '../../../text/styles';
import { wrapText } from '../../widgets/text';
import { textView } from '../../widgets/views';

export const noticesView = textView(
  { name: 'notices', opener: { keys: ['i'], description: 'What was assumed, repaired or skipped while reading' } },
  ({ load, columns }) => {
    const failure = load.error ? [{ label: 'loading failed', text: load.error.message, style: PROBLEM }] : [];
    const notices = [...failure, ...load.notices.map((notice) => ({ ...notice, style: NOTICE }))];
    if (notices.length === 0)
      return wrapText('The log was read as it is: nothing was assumed, repaired or skipped.', columns, {}, 1);
    return notices.flatMap(({ label, text, style }) => [
      [],
      ...wrapText(label, columns, style, 1),
      ...wrapText(text, columns, {}, 3),
    ]);
  },
);

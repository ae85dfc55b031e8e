import { Box } from 'ink';
import { render } from 'ink-testing-library';
import { expect, test } from 'vitest';
import { Lines } from '../../../src/tui/components/lines';

test('lines keep their box, however many there are and whatever the size of their neighbours', () => {
  const { lastFrame } = render(
    <Box>
      <Lines width={4} height={3} lines={['a界b', 'cd  ']} />
      <Lines width={0} height={3} lines={['']} />
      <Lines width={1} height={3} lines={['1', '2', '3', '4']} />
    </Box>,
  );

  expect(lastFrame().split('\n')).toEqual(['a界b1', 'cd  2', '    3']);
});

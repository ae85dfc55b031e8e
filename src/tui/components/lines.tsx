import { Box, Transform } from 'ink';
import type { ReactElement } from 'react';

interface LinesProps {
  readonly width: number;
  readonly height: number;
  /** Styled, and each exactly `width` cells. Missing lines are blank. */
  readonly lines: readonly string[];
}

/**
 * The one way that text reaches the screen. Ink keeps every string that it measures for ever, so it is given a
 * placeholder that depends only on the height, and the real lines are swapped in as the frame is put together.
 */
export function Lines({ width, height, lines }: LinesProps): ReactElement {
  return (
    <Box width={Math.max(0, width)} height={Math.max(0, height)} flexShrink={0}>
      {width > 0 && height > 0 && (
        <Transform transform={(_, index) => lines[index] ?? ''}>{'.\n'.repeat(height - 1) + '.'}</Transform>
      )}
    </Box>
  );
}

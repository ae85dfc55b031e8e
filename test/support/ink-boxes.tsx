/** @jsxRuntime automatic */
// Prints what Ink draws for styles, borders, clipping and overlap, to compare the built program with stock Ink.
import chalk from 'chalk';
import { Box, renderToString, Text } from 'ink';

chalk.level = 1;

const boxes = (
  <Box flexDirection="column">
    <Box borderStyle="round" borderColor="cyan" paddingX={1} width={24}>
      <Text color="red" bold>
        bold red <Text underline>and underlined 界 text that wraps</Text>
      </Text>
    </Box>
    <Box width={7} height={2} overflow="hidden">
      <Box flexShrink={0} width={20} marginLeft={-2}>
        <Text color="green">{'clipped on both sides\nsecond line\nand below'}</Text>
      </Box>
    </Box>
    <Box>
      <Text inverse>a long line underneath</Text>
      <Box position="absolute" marginLeft={4}>
        <Text color="yellow">OVER</Text>
      </Box>
    </Box>
    <Box width={10}>
      <Text wrap="truncate">cut with an ellipsis</Text>
    </Box>
  </Box>
);

process.stdout.write(renderToString(boxes, { columns: 30 }));

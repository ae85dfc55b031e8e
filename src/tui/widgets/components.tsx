import { Box, Text, Transform } from 'ink';
import { createContext, memo, useContext, type ReactElement, type ReactNode } from 'react';
import { UNICODE_GLYPHS } from '../../text/glyphs';
import { fitLine, lineWidth, span, toAnsi, type Line } from '../../text/styled';

export const GlyphsContext = createContext(UNICODE_GLYPHS);

interface LinesProps {
  readonly lines: readonly Line[];
  readonly width: number;
  readonly height?: number;
}

const BLANK: Line = [];

/** Views hand in the same line object again where nothing has changed. */
const rendered = new WeakMap<Line, { readonly width: number; readonly text: string }>();

function renderLine(line: Line, width: number, ellipsis: string): string {
  const known = rendered.get(line);
  if (known?.width === width) return known.text;
  const text = toAnsi(fitLine(line, width, ellipsis), true);
  rendered.set(line, { width, text });
  return text;
}

/**
 * A rectangle of styled lines, each cut or padded to fit. It is for lists, and for text that changes without end: Ink
 * keeps every string that it measures for ever, so it gets a placeholder, and the lines are swapped in as it draws.
 */
export function Lines({ lines, width, height = lines.length }: LinesProps): ReactElement | null {
  const { ellipsis } = useContext(GlyphsContext);
  if (width < 1 || height < 1) return null;
  return (
    <Box width={width} height={height} flexShrink={0}>
      <Transform transform={(_, index) => renderLine(lines[index] ?? BLANK, width, ellipsis)}>
        {'.\n'.repeat(height - 1) + '.'}
      </Transform>
    </Box>
  );
}

/** A few words that change without end, such as a count of a growing log. */
export function LiveText({ line }: { readonly line: Line }): ReactElement {
  return <Lines lines={[line]} width={lineWidth(line)} />;
}

/** A styled line that changes only when a key is pressed, cut to `width`. */
export function StyledText({ line, width }: { readonly line: Line; readonly width: number }): ReactElement {
  const { ellipsis } = useContext(GlyphsContext);
  return (
    <Text wrap="truncate">
      {(lineWidth(line) > width ? fitLine(line, width, ellipsis) : line).map(({ text, style = {} }, index) => (
        <Text key={index} {...style} dimColor={style.dim && !style.bold}>
          {text}
        </Text>
      ))}
    </Text>
  );
}

/** One row of the screen. What does not fit is cut off. */
export function Strip({ children }: { readonly children?: ReactNode }): ReactElement {
  return (
    <Box width="100%" height={1} flexShrink={0} overflow="hidden">
      {children}
    </Box>
  );
}

/** Text that keeps its width when its row is short of room. */
export function Label({ children }: { readonly children: ReactNode }): ReactElement {
  return (
    <Box flexShrink={0}>
      <Text>{children}</Text>
    </Box>
  );
}

export function KeyName({ children }: { readonly children: ReactNode }): ReactElement {
  return (
    <Text color="cyan" bold>
      {children}
    </Text>
  );
}

/** A horizontal line of `width` cells, or of all that are left. */
export const Divider = memo(function Divider({ width }: { readonly width?: number }): ReactElement {
  const { border } = useContext(GlyphsContext);
  const edges = { borderBottom: false, borderLeft: false, borderRight: false };
  return <Box width={width} flexGrow={width ? 0 : 1} flexShrink={0} borderStyle={border} borderDimColor {...edges} />;
});

interface PaneNameProps {
  /** The key that goes to the pane. */
  readonly hotkey?: string;
  readonly name: string;
  readonly isFocused?: boolean;
}

export const PaneName = memo(function PaneName({ hotkey, name, isFocused }: PaneNameProps): ReactElement {
  return (
    <Label>
      {hotkey && <KeyName>{hotkey} </KeyName>}
      <Text bold inverse={isFocused}>
        {name}
      </Text>
    </Label>
  );
});

interface HeadingProps extends PaneNameProps {
  readonly width: number;
  readonly after?: Line;
  /** Left out where there is no room for it. */
  readonly end?: Line;
}

/** A pane's name in a horizontal line, with more words after the name and near the line's end. */
export function Heading({ width, after = [], end = [], ...name }: HeadingProps): ReactElement {
  const room = width - `- ${name.hotkey ? `${name.hotkey} ` : ''}${name.name} `.length;
  const hasEnd = end.length > 0 && lineWidth(after) + lineWidth(end) + 3 < room;
  return (
    <Strip>
      <Divider width={1} />
      <Box marginX={1} flexShrink={0}>
        <PaneName {...name} />
        <Lines lines={[after]} width={Math.min(room, lineWidth(after))} />
      </Box>
      <Divider />
      {hasEnd && <LiveText line={[span(' '), ...end, span(' ')]} />}
      {hasEnd && <Divider width={1} />}
    </Strip>
  );
}

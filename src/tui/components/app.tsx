import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Line } from '../../text/styled';
import type { Scene } from '../scene';
import { viewOf } from '../views';
import { Block } from './block';
import { TitleBar } from './title-bar';

export interface Frame {
  readonly scene: Scene;
  readonly bottomLines: readonly Line[];
}

export function App({ scene, bottomLines }: Frame): ReactElement {
  const { Body } = viewOf(scene.state);
  return (
    <Box flexDirection="column" width={scene.columns}>
      {scene.rows > 1 && <TitleBar scene={scene} />}
      <Box flexDirection="column" height={scene.bodyHeight}>
        <Body scene={scene} />
      </Box>
      <Block scene={scene} lines={bottomLines} />
    </Box>
  );
}

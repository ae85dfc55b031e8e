import { expect, test } from 'vitest';
import { detectCapabilities } from '../../src/terminal/capabilities';

test.each([
  [{}, {}, { color: true, unicode: true }],
  [{ ascii: true }, {}, { color: true, unicode: false }],
  [{ color: 'never' }, {}, { color: false, unicode: true }],
  [{}, { NO_COLOR: '1' }, { color: false, unicode: true }],
  [{}, { NO_COLOR: '' }, { color: true, unicode: true }],
  [{ color: 'always' }, { NO_COLOR: '1' }, { color: true, unicode: true }],
  [{}, { LC_ALL: 'C' }, { color: true, unicode: false }],
  [{}, { LANG: 'de_DE.ISO-8859-1' }, { color: true, unicode: false }],
  [{}, { LANG: undefined }, { color: true, unicode: false }],
  [{}, { LANG: 'C', LC_CTYPE: 'C.utf8' }, { color: true, unicode: true }],
  [{}, { TERM: 'linux' }, { color: true, unicode: false }],
  [{}, { TERM: 'vt100' }, { color: false, unicode: false }],
  [{}, { TERM: 'vte-256color' }, { color: true, unicode: true }],
])('flags %o with %o give %o', (flags, env, capabilities) => {
  const options = { ascii: false, color: 'auto', ...flags };

  expect(detectCapabilities(options, { TERM: 'xterm', LANG: 'en_US.UTF-8', ...env })).toEqual(capabilities);
});

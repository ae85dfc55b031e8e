// Random queries that carry their own meaning: each is its text and a plain test of one whole event. Nothing here uses
// the query engine or its parser.

import fc from 'fast-check';

const SEVERITIES = ['info', 'warning', 'error', 'fatal'];
const WORDS = ['web', 'Webhook', 'hook', 'lease', 'ÜBER', 'über', 'a.b', 'x', '5%', '界', 'shop', 'k=v'];
const SOURCES = ['a.go', 'b.go', 'ab.go'];
const RESOURCES = ['pods', 'leases', 'releases'];
const NAMESPACES = ['shop', 'kube-system', 'web'];
const REGEXES = [
  'web(hook)?\\s',
  '^lease',
  '\\w{4}[ %]|ber',
  'x.x|b\\Wb',
  'x$',
  'hook\\s+\\w',
  '[^x]界',
  'a\\.b|über',
  '(?<!web)hook',
  'x\\n',
  'shop.*web',
];

const pick = (values) => fc.constantFrom(...values);
const some = (values) => fc.uniqueArray(pick(values), { minLength: 1, maxLength: 2 });
const holds = (event, text) => event.text.toLowerCase().includes(text.toLowerCase());
const compare = { '<': (a, b) => a < b, '<=': (a, b) => a <= b, '>': (a, b) => a > b, '>=': (a, b) => a >= b };
const operators = pick(Object.keys(compare));
const clock = (second) => `00:00:${String(second).padStart(2, '0')}`;

export const events = fc.record({
  severity: pick(SEVERITIES),
  source: pick([...SOURCES, '']),
  resource: pick([...RESOURCES, '']),
  status: pick([0, 200, 404, 503]),
  isTrace: fc.boolean(),
  time: fc.nat(20).map((half) => (half + 6) * 500_000),
  durationMs: pick([NaN, NaN, 1, 1000, 2500]),
  text: fc
    .array(pick([...WORDS, ' ', ' ', '\n', ' <shop> ', ' <sh%6fp> ', ' <kube-system> ']), { maxLength: 7 })
    .map((pieces) => pieces.join('')),
});

/** The namespace is between angle brackets, and percent-encoded as in a URL. */
export function decode(text) {
  const namespace = /<(.*?)>/.exec(text)?.[1].replace('%6f', 'o');
  return { message: text, namespace, fields: new Map(namespace ? [['where', namespace]] : []) };
}

const facetTerm = (facet, values) =>
  some(values).map((chosen) => ({ facet, text: `${facet}:${chosen}`, test: (event) => chosen.includes(event[facet]) }));

const terms = fc.oneof(
  pick(WORDS).map((word) => ({ text: word, test: (event) => holds(event, word) })),
  fc
    .tuple(pick(WORDS), pick([' ', '', '\n']), pick(WORDS))
    .map((pieces) => ({ text: `"${pieces.join('')}"`, test: (event) => holds(event, pieces.join('')) })),
  pick(REGEXES).map((source) => ({ text: `/${source}/`, test: (event) => new RegExp(source, 'im').test(event.text) })),
  facetTerm('severity', SEVERITIES),
  facetTerm('source', SOURCES),
  facetTerm('resource', RESOURCES),
  fc.tuple(operators, fc.nat(3)).map(([operator, rank]) => ({
    facet: 'severity',
    text: `sev${operator}${SEVERITIES[rank]}`,
    test: (event) => compare[operator](SEVERITIES.indexOf(event.severity), rank),
  })),
  operators.map((op) => ({ text: `status${op}404`, test: ({ status }) => status > 0 && compare[op](status, 404) })),
  operators.map((op) => ({ text: `duration${op}1s`, test: ({ durationMs }) => compare[op](durationMs, 1000) })),
  fc.constant({ text: 'is:trace', test: (event) => event.isTrace }),
  some(NAMESPACES).map((names) => ({
    text: `ns:${names}`,
    test: ({ text }) => names.includes(decode(text).namespace),
  })),
  pick(NAMESPACES).map((name) => ({ text: `where=${name}`, test: ({ text }) => decode(text).namespace === name })),
  fc.nat(14).map((second) => ({ text: `since:${clock(second)}`, test: ({ time }) => time >= second * 1e6 })),
  fc.nat(14).map((second) => ({
    text: `until:${clock(second)}`,
    test: ({ time, durationMs }) => time - (durationMs || 0) * 1000 < (second + 1) * 1e6,
  })),
);

const joined = (parts, sign) => `(${parts.map(({ text }) => text).join(sign)})`;

const { part } = fc.letrec((tie) => ({
  part: fc
    .tuple(
      pick(['', '', '', '-', '!']),
      fc.oneof({ maxDepth: 2 }, { weight: 4, arbitrary: terms }, tie('any'), tie('all')),
    )
    .map(([sign, inner]) => ({
      ...inner,
      text: sign + inner.text,
      test: (event) => inner.test(event) === (sign === ''),
    })),
  several: fc.array(tie('part'), { minLength: 2, maxLength: 3 }),
  any: tie('several').map((parts) => ({
    text: joined(parts, ' | '),
    test: (event) => parts.some(({ test }) => test(event)),
  })),
  all: tie('several').map((parts) => ({
    text: joined(parts, ' '),
    test: (event) => parts.every(({ test }) => test(event)),
  })),
}));

/** A query's top-level parts. One that belongs to a pane has its `facet`. */
export const queries = fc.array(part, { maxLength: 3 });

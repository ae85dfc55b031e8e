import type { EventDecoder } from '../model/event';
import { FORMATS } from './formats';
import { plain } from './formats/plain';

const FORMATS_BY_NAME = new Map(FORMATS.map((format) => [format.name, format]));

export const decodeEvent: EventDecoder = (text, traits) =>
  (FORMATS_BY_NAME.get(traits.format) ?? plain).decode(text, traits);

import { afterEach } from 'vitest';
import { closeSessions } from './pty';

afterEach(closeSessions);

/** A problem that the user can fix. Its message is one line that names the cause and the way out. */
export class UserError extends Error {}

/** The signals that end the process, before which there is a chance to clean up. */
export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** For a fault in kloupe: EX_SOFTWARE of sysexits.h, apart from the codes that scripts rely on. */
export const CRASH_EXIT_CODE = 70;

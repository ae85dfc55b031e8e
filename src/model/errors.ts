/** A problem that the user can fix. Its message is one line that names the cause and the way out. */
export class UserError extends Error {}

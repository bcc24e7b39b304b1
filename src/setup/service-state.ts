/** What init and doctor need to know of the service, which lives in a room above this one. */
export interface ServiceState {
  manager: string;
  answers: boolean;
  installed: boolean;
  running: boolean;
  lingers?: boolean;
  /** From the installed file. */
  path?: string;
  argv: string[];
}

export const NO_LINGERING = 'Lingering is off, so the service stops when you log out.';
export const LINGERING_FIX = 'Run: loginctl enable-linger';
export const WITHOUT_SERVICE = 'Run `ccloop supervise` yourself, or use `ccloop service print --format cron`.';

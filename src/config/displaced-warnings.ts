import type { Assignment } from './env-file.ts';

interface Layers {
  /** The user's own policy, which the project's has displaced. */
  displaced: Assignment[];
  project: Assignment[];
  machine: Assignment[];
}

/** What became of each line of the user's own policy that neither `.env` nor the project's policy makes needless. */
export function displacedWarnings({ displaced, project, machine }: Layers, envFile: string): string[] {
  const [ofProject, ofMachine] = [lastByKey(project), lastByKey(machine)];
  return [...lastByKey(displaced)].flatMap(([key, { place, value }]) => {
    const shared = ofProject.get(key);
    if (ofMachine.has(key) || shared?.value === value) return [];
    const fate = shared
      ? `no longer applies, since the project's policy sets it (${shared.place})`
      : "still applies, though the project's policy does not set it";
    return `${place}: your own ${key} ${fate}. Move the line to ${envFile} to keep it, or else delete it.`;
  });
}

function lastByKey(assignments: Assignment[]): Map<string, Assignment> {
  return new Map(assignments.map((assignment) => [assignment.key.toUpperCase(), assignment]));
}

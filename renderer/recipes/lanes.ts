// Lays stages out as a version history is drawn: one a row, and each output in a lane that runs down to its last user.

interface Linked {
  readonly name: string;
  readonly dependsOn: readonly string[];
}

export interface Line<Stage> {
  readonly lane: number;
  /** Whose output it carries. */
  readonly source: Stage;
}

export interface Junction<Stage> {
  readonly stage: Stage;
  readonly lane: number;
  readonly inputs: Line<Stage>[];
  /** Those that go on to a later stage, whether or not this one takes them too. */
  readonly passing: Line<Stage>[];
  readonly isUsed: boolean;
}

export function junctionsOf<Stage extends Linked>(stages: readonly Stage[]): Junction<Stage>[] {
  let open: Line<Stage>[] = [];
  return stages.map((stage, index) => {
    const isWanted = ({ name }: Stage): boolean =>
      stages.slice(index + 1).some(({ dependsOn }) => dependsOn.includes(name));
    const inputs = open.filter(({ source }) => stage.dependsOn.includes(source.name));
    const passing = open.filter(({ source }) => isWanted(source));
    // A chain stays in one lane.
    const lanes = [...inputs.map(({ lane }) => lane), ...Array(open.length + 1).keys()];
    const isFree = (lane: number): boolean => !passing.some((line) => line.lane === lane);
    const [lane, isUsed] = [lanes.find(isFree) ?? 0, isWanted(stage)];
    open = isUsed ? [...passing, { lane, source: stage }] : passing;
    return { stage, lane, inputs, passing, isUsed };
  });
}

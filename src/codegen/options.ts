export type RelocationModel = 'static' | 'pic';
export type FramePointerPolicy = 'all' | 'non-leaf' | 'none';

/** The choices that hold for a whole module. */
export interface CodegenOptions {
  readonly optLevel: 0 | 1 | 2 | 3;
  readonly relocationModel: RelocationModel;
  /** For functions that have no `frame-pointer` attribute. */
  readonly framePointer: FramePointerPolicy;
  readonly functionSections: boolean;
  readonly dataSections: boolean;
}

/** For the commands that need a subtarget, but write no code. */
export const PLAIN_OPTIONS: CodegenOptions = {
  optLevel: 0,
  relocationModel: 'pic',
  framePointer: 'none',
  functionSections: false,
  dataSections: false,
};

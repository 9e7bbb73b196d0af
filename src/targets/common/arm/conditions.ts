/** The conditions of Arm's processors, in both 32 and 64 bits, by their own numbers. Flipping the lowest bit gives the opposite. */
export const enum Condition {
  EQ,
  NE,
  HS,
  LO,
  MI,
  PL,
  VS,
  VC,
  HI,
  LS,
  GE,
  LT,
  GT,
  LE,
  Always,
}

/** By number. */
export const CONDITION_NAMES = 'eq ne hs lo mi pl vs vc hi ls ge lt gt le al nv';

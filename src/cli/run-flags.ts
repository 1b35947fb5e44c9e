/** The flags that `do` and `resume` share. */
export interface RunFlags {
  readonly quick?: boolean;
  readonly light?: boolean;
  readonly full?: boolean;
  readonly wait: boolean;
}

export function laneOf({ quick, light, full }: RunFlags): "quick" | "light" | "full" | undefined {
  if (quick) return "quick";
  if (light) return "light";
  return full ? "full" : undefined;
}

/** The flags that `do` and `resume` share. */
export interface RunFlags {
  readonly light?: boolean;
  readonly full?: boolean;
  readonly wait: boolean;
}

export function laneOf({ light, full }: RunFlags): "light" | "full" | undefined {
  if (light) return "light";
  return full ? "full" : undefined;
}
